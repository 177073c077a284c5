// One topic: the documents that lack it, and a card with the passages of each of the others.

// In characters: a longer passage is shown by an excerpt around its exemplar.
const LONGEST_WHOLE = 750;
const [BEFORE_EXEMPLAR, AFTER_EXEMPLAR] = [160, 300];
// A longer list of the documents that lack a topic starts closed.
const LONGEST_OPEN_LIST = 12;

function drawTopic(docs, topic) {
  const having = docs.filter((doc) => passagesOf(doc, topic).length);
  const lacking = docs.filter((doc) => !passagesOf(doc, topic).length);
  const nFound = having.filter((doc) => isFound(doc, topic)).length;
  if (isFind) having.sort((a, b) => b.answers.get(topic).score - a.answers.get(topic).score);
  return [
    drawHeader(
      topic.name,
      `In ${nFound.toLocaleString("en")} of ${count(docs.length, "document")}`,
      having.length > nFound && `${having.length - nFound} doubtful`,
      topic.note,
      topic.isRest && "passages that match no topic of the other documents",
    ),
    isFind && drawReviewLink(docs, topic),
    !topic.isRest && lacking.length > 0 && drawLacking(lacking, topic),
    make(
      `div.cards.${topic.colour}`,
      having.map((doc) => drawCard(doc, topic)),
    ),
  ];
}

// On the page of found passages, a name under a label leads to that case.
const linkUnder = (topic, doc, at) =>
  nameLink(doc, isFind ? { review: topic.id, topic: topic.id } : { at });

function drawLacking(docs, topic) {
  return make(
    "details.lacking.panel",
    { open: docs.length <= LONGEST_OPEN_LIST && "" },
    make("summary", `${count(docs.length, "document lacks", "documents lack")} it`),
    make(
      "ul",
      docs.map((doc) => make("li", linkUnder(topic, doc))),
    ),
  );
}

function drawCard(doc, topic) {
  const passages = passagesOf(doc, topic);
  const classes =
    (doc.name === view.document ? ".target" : "") + (isFound(doc, topic) ? "" : ".doubtful");
  return make(
    `article.panel${classes}`,
    { tabindex: -1 },
    make("h3", linkUnder(topic, doc, passages[0].start)),
    drawStrip(doc, topic),
    passages.map((passage) => drawPassage(doc, passage)),
  );
}

function drawPassage({ source }, passage) {
  const facts = listed(passage.title, formatTimes(passage), formatPages(passage));
  const header = make(
    "p.note",
    { dir: "auto" },
    isFind && [make(`span.chip.${passage.verdict}`, describeStanding(passage)), " "],
    facts,
  );
  const whole = () => drawBody(source, passage);
  const [start, end] = excerptOf(source, passage);
  if (start === passage.start && end === passage.end) return make("div.passage", header, whole());

  const parts = passage.children?.map(({ title }) => title).join(" · ");
  const excerpt = [
    drawExcerpt(source, start, end, passage, exemplarMarks(passage)),
    parts &&
      make("p.note.parts", { dir: "auto" }, `${count(passage.children.length, "part")}: ${parts}`),
  ];
  const [body, more] = [make("div", excerpt), "Show the whole passage"];
  const onclick = () => {
    const isOpen = button.getAttribute("aria-expanded") === "false";
    body.replaceChildren(make("div", isOpen ? whole() : excerpt));
    button.setAttribute("aria-expanded", isOpen);
    button.textContent = isOpen ? "Show less" : more;
    if (!isOpen && topOf(button) < viewTop()) jumpTo(button.closest("article"));
  };
  const button = make("button.expand", { "aria-expanded": "false", onclick }, more);
  return make("div.passage", header, body, button);
}

function drawExcerpt(source, start, end, whole, marks) {
  const excerpt = source.draw(start, end, { marks, title: whole.title });
  const lines = all("p, li, pre, blockquote, .heading", excerpt);
  if (start > whole.start) lines[0]?.prepend("… ");
  if (end < whole.end) lines.at(-1)?.append(" …");
  return excerpt;
}

function excerptOf(source, { start, end, exemplar = [start, start + BEFORE_EXEMPLAR] }) {
  if (end - start <= LONGEST_WHOLE) return [start, end];
  const [from, to] = widen(source, exemplar[0] - BEFORE_EXEMPLAR, exemplar[1] + AFTER_EXEMPLAR);
  return [
    from - start < BEFORE_EXEMPLAR / 2 ? start : from,
    end - to < BEFORE_EXEMPLAR / 2 ? end : to,
  ];
}

// The same stretch with whole words at its ends, in a script that has spaces.
function widen(source, start, end) {
  const [from, to] = [Math.max(start, 0), Math.min(end, source.length)];
  const before = source.narrow.slice(Math.max(from - 20, 0), from).match(/\S*$/)[0];
  return [from - before.length, to + source.narrow.slice(to, to + 20).match(/^\S*/)[0].length];
}
