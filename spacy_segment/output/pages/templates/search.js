// Searching the text of every document.

// Later documents are listed with their counts alone, so that a common word answers quickly.
const [SNIPPETS_PER_DOCUMENT, DOCUMENTS_WITH_SNIPPETS] = [3, 150];
const AROUND_HIT = 90;
// Past this many in one document, hits are neither counted nor marked.
const MOST_HITS = 999;

// Ignores case, the kind of space or apostrophe, how accents are encoded, and divided words.
function patternOf(phrase) {
  const letter = (c) => (/['’]/.test(c) ? "['’]" : c.replace(/[\\^$.*+?()[\]{}|]/, "\\$&"));
  const word = (letters) => narrow(letters).split("").map(letter).join("(?:-\\r?\\n)?");
  const forms = new Set(["NFC", "NFD"].map((form) => phrase.normalize(form)));
  return new RegExp(
    [...forms].map((form) => form.split(/\s+/).map(word).join("\\s+")).join("|"),
    "gi",
  );
}

// The places of the phrase, as marks. Failing that, of its words, if the document has them all.
function findHits({ source }, query) {
  const hitsOf = (phrase) => {
    const hits = [];
    for (const { index, 0: words } of source.narrow.matchAll(patternOf(phrase))) {
      if (hits.push({ start: index, end: index + words.length, classes: "hit" }) === MOST_HITS)
        break;
    }
    return hits;
  };
  const [phrase, words] = [hitsOf(query), [...new Set(query.split(/\s+/))]];
  if (phrase.length || words.length === 1) return { hits: phrase, isExact: true };
  const apart = words.map(hitsOf);
  return {
    hits: apart.every((hits) => hits.length) ? apart.flat().sort((a, b) => a.start - b.start) : [],
    isExact: false,
  };
}

function drawSearch(docs, query) {
  const found = docs
    .map((doc) => ({ doc, ...findHits(doc, query) }))
    .filter(({ hits }) => hits.length);
  const exact = found.filter(({ isExact }) => isExact);
  const shown = exact.length ? exact : found;
  const share = `In ${shown.length.toLocaleString("en")} of ${count(docs.length, "document")}`;
  return [
    drawHeader(
      `“${query}”`,
      share,
      shown.length > exact.length && "none has the phrase, but these have all its words",
    ),
    make(
      "div.results",
      {},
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
  const total = count(hits.length, "time") + (hits.length >= MOST_HITS ? " or more" : "");
  const name = nameLink(doc, { at: hits[0].start, search: query });
  return make(
    "article.panel",
    {},
    make("h3", {}, name, " ", make("span.note", {}, total)),
    snippets,
  );
}
