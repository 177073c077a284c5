// The collection's documents and topics, and the addresses of its views. On the page of found
// passages the labels are the topics.

const { isFind } = data;
const documents = data.documents.map((doc) => ({ ...doc, source: new Source(doc) }));
const topics = new Map(data.topics.map((topic) => [topic.id, topic]));

// The parts of the current address: topic, document, at (an offset), search and names.
let view = {};

// The filter for names holds from view to view.
function addressOf(parts) {
  const given = Object.entries({ ...parts, names: "names" in parts ? parts.names : view.names });
  return String(new URLSearchParams(given.filter(([, value]) => isGiven(value) && value !== "")));
}

const linkTo = (selector, parts, ...children) =>
  make(selector, { href: `#${addressOf(parts)}` }, children);
const nameLink = (doc, parts = {}) =>
  linkTo("a.name", { document: doc.name, ...parts }, make("bdi", {}, doc.name));
const passagesOf = (doc, topic) => doc.passages.filter((passage) => passage.topic === topic.id);
const drawBadge = (topic) =>
  make(`span.badge.${colourOf(topic.colour)}`, {}, topic.badge || "\u00a0");

// Segments that were not aligned are coloured by their place.
const passageColour = (doc, passage) =>
  colourOf(topics.size ? topics.get(passage.topic).colour : doc.passages.indexOf(passage));

// The best score of a label in a document, whether or not it was enough for a match.
const bestOf = (doc, topic) =>
  passagesOf(doc, topic).sort((a, b) => b.score - a.score)[0] ??
  doc.best.find((best) => best.topic === topic.id);

function filteredDocuments() {
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = fold(view.names ?? "").split(/\s+/);
  return documents.filter(({ name }) => words.every((word) => fold(name).includes(word)));
}

function drawHeader(title, ...notes) {
  return make(
    "header.view",
    {},
    make("h2", { dir: "auto", tabindex: -1 }, title),
    make("p.note", { dir: "auto" }, notes.filter(Boolean).join(" · ")),
  );
}

// A document from left to right. The names lead to the same passages, so the keyboard skips it.
function drawStrip(doc, chosen = null) {
  const percent = (length) => `${((100 * length) / doc.source.length).toFixed(2)}%`;
  const piece = (passage) => {
    const topic = topics.get(passage.topic);
    const parts =
      topic && !chosen
        ? { topic: topic.id, document: doc.name }
        : { document: doc.name, at: passage.start };
    return make(
      `a.${passageColour(doc, passage)}${chosen && topic !== chosen ? ".faded" : ""}`,
      {
        href: `#${addressOf(parts)}`,
        tabindex: -1,
        title: [...new Set([topic?.name, passage.title])].filter(Boolean).join(": "),
        style: `left: ${percent(passage.start)}; width: ${percent(passage.end - passage.start)}`,
      },
      !chosen && passage.end - passage.start > doc.source.length / 40 && topic?.badge,
    );
  };
  const innerCuts = ({ children = [] }) =>
    children.slice(1).map(({ start }) => make("i", { style: `left: ${percent(start)}` }));
  // Matches may overlap, and the chosen label's must not be covered.
  const passages = isFind && chosen ? passagesOf(doc, chosen) : doc.passages;
  return make("div.strip", { "aria-hidden": true }, passages.map(piece), passages.map(innerCuts));
}
