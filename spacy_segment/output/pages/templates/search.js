// Searching the text of every document.

// Later documents are listed with their counts alone, so that a common word answers quickly.
const [SNIPPETS_PER_DOCUMENT, DOCUMENTS_WITH_SNIPPETS] = [3, 150];
const AROUND_HIT = 90;
// Past this many in one document, hits are neither counted nor marked.
const MOST_HITS = 999;

// Scripts that have no spaces, or that join particles to their words, are searched inside words.
const JOINED =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Arab}\p{sc=Hebr}]/u;
const isLetter = (c = " ") => /[\p{L}\p{N}\p{M}]/u.test(c) && !JOINED.test(c);
const QUOTES = /["“”„«»「」]/;

// Ignores case, the kind of space or apostrophe, how accents are encoded, and divided words. A star
// stands for any letters.
function patternOf(phrase) {
  const special = { "'": "['’]", "’": "['’]", "*": "[\\p{L}\\p{N}\\p{M}]*" };
  const letter = (c) => special[c] ?? c.replace(/[\\^$.+?()[\]{}|]/, "\\$&");
  const word = (letters) => narrow(letters).split("").map(letter).join("(?:-\\r?\\n)?");
  const forms = new Set(["NFC", "NFD"].map((form) => phrase.replace(/\*+/g, "*").normalize(form)));
  return new RegExp(
    [...forms].map((form) => form.split(/\s+/).map(word).join("\\s+")).join("|"),
    "giu",
  );
}

function placesOf(phrase, text) {
  const isInWord = (at) => isLetter(text[at - 1]) && isLetter(text[at]);
  const hits = [];
  for (const { index: start, 0: words } of text.matchAll(patternOf(phrase))) {
    const end = start + words.length;
    if (!words || isInWord(start) || isInWord(end)) continue;
    if (hits.push({ start, end, classes: "hit" }) === MOST_HITS) break;
  }
  return hits;
}

// The places of the query, as marks. Failing that, of its words and quoted phrases, if the document
// has them all.
function findHits({ source }, query) {
  const pieces = query.split(QUOTES).map((piece) => piece.trim());
  const terms = pieces
    .flatMap((piece, i) => (i % 2 ? [piece] : piece.split(/\s+/)))
    .filter(Boolean);
  const whole = pieces.length === 1 ? placesOf(query, source.narrow) : [];
  if (whole.length || (pieces.length === 1 && terms.length === 1))
    return { hits: whole, isExact: true };
  const apart = [...new Set(terms)].map((term) => placesOf(term, source.narrow));
  return {
    hits: apart.every((hits) => hits.length) ? apart.flat().sort((a, b) => a.start - b.start) : [],
    isExact: pieces.length > 1,
  };
}

const quoted = (query) => (QUOTES.test(query) ? query : `“${query}”`);
const countHits = (hits) =>
  count(hits.length, "time") + (hits.length >= MOST_HITS ? " or more" : "");

function drawSearch(docs, query) {
  const found = documents
    .map((doc) => ({ doc, ...findHits(doc, query) }))
    .filter(({ hits }) => hits.length);
  const exact = found.filter(({ isExact }) => isExact);
  const [best, kept] = [exact.length ? exact : found, new Set(docs)];
  const shown = best.filter(({ doc }) => kept.has(doc));
  return [
    drawHeader(
      quoted(query),
      `In ${shown.length.toLocaleString("en")} of ${count(docs.length, "document")}`,
      best.length > shown.length && `and in ${best.length - shown.length} that the filter hides`,
      best.length > exact.length && "none has the phrase, but these have all its words",
    ),
    !found.length &&
      /[\p{L}\p{N}]$/u.test(query) &&
      linkTo("a.tool", { search: `${query}*` }, "Search for longer words too"),
    make(
      "div.results",
      shown.map(({ doc, hits }, i) => drawResult(doc, hits, query, i < DOCUMENTS_WITH_SNIPPETS)),
    ),
  ];
}

function drawResult(doc, hits, query, hasSnippets) {
  const snippets = [];
  let shownTo = 0;
  for (const hit of hasSnippets ? hits : []) {
    if (hit.start < shownTo) continue;
    const [start, end] = widen(doc.source, hit.start - AROUND_HIT, hit.end + AROUND_HIT);
    const passage = doc.passages.find((p) => p.start <= hit.start && hit.start < p.end);
    const topic = topics.get(passage?.topic);
    const snippet = linkTo(
      "a.snippet",
      { document: doc.name, at: hit.start, search: query },
      make(
        "span.note",
        { dir: "auto" },
        topic && [drawBadge(topic), " "],
        topic?.name ?? passage?.title,
      ),
      drawExcerpt(doc.source, start, end, { start: 0, end: doc.source.length }, hits),
    );
    if (snippets.push(snippet) === SNIPPETS_PER_DOCUMENT) break;
    shownTo = end;
  }
  const name = nameLink(doc, { at: hits[0].start, search: query });
  return make("article.panel", make("h3", name, " ", make("span.note", countHits(hits))), snippets);
}
