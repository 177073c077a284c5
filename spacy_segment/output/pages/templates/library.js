// The collection's documents and topics, and the addresses of its views. On the page of found
// passages the labels are the topics.

const { isFind } = data;
const documents = data.documents.map((doc) => ({
  ...doc,
  source: new Source({ ...doc, sentences: [] }),
}));
const allTopics = data.topics.map(describeTopic);
const topics = new Map(allTopics.map((topic) => [topic.id, topic]));
const documentNamed = (name) => documents.find((doc) => doc.name === name);

// `at` is an offset in the document, and `review` the label that is being checked in it.
const ADDRESS_PARTS = ["topic", "document", "at", "search", "names", "review"];
// The parts of the current address.
let view = {};
// Whether a whole document is open. With a topic, the document only points to its card.
const isReading = () => isGiven(view.review) || (isGiven(view.document) && !isGiven(view.topic));

// Twelve hues, then the same light, then dark.
function describeTopic(topic, i) {
  if (topic.isRest) return { ...topic, colour: colourOf(null) };
  const colour = colourOf(i) + ["", ".light", ".dark"][Math.floor(i / 12) % 3];
  if (!isFind)
    return {
      ...topic,
      colour,
      name: distinctName(topic),
      note: topic.keywords.slice(0, 4).join(", "),
    };
  const asked = [
    topic.words && `“${topic.words}”`,
    topic.nExamples && count(topic.nExamples, "example"),
  ];
  return { ...topic, colour, note: asked.filter(Boolean).join(" and ") };
}

// A title that has all the words of another, or only some of them, gets two keywords of its own.
function distinctName(topic) {
  const words = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const stems = (text) => words(text).map((word) => word.replace(/s$/, "").slice(0, 6));
  const isWithin = (text, other) => stems(text).every((stem) => stems(other).includes(stem));
  const isAlike = ({ name }) => isWithin(name, topic.name) || isWithin(topic.name, name);
  const alike = data.topics.filter((other) => other !== topic && !other.isRest && isAlike(other));
  if (!alike.length) return topic.name;
  const taken = [topic.name, ...alike.flatMap((other) => [other.name, ...other.keywords])].join();
  const telling = topic.keywords.filter((word) => !isWithin(word, taken));
  return `${topic.name} (${telling.slice(0, 2).join(", ") || `topic ${topic.id}`})`;
}

// The filter for names holds from view to view.
function addressOf(parts) {
  const given = Object.entries({ ...parts, names: "names" in parts ? parts.names : view.names });
  return String(new URLSearchParams(given.filter(([, value]) => isGiven(value) && value !== "")));
}

const linkTo = (selector, parts, ...children) =>
  make(selector, { href: `#${addressOf(parts)}` }, children);
const nameLink = (doc, parts = {}) =>
  linkTo("a.name", { document: doc.name, ...parts }, make("bdi", doc.name));
const passagesOf = (doc, topic) => doc.passages.filter((passage) => passage.topic === topic.id);
const drawBadge = (topic) => make(`span.badge.${topic.colour}`, topic.badge ?? "\u00a0");
const isFound = (doc, topic) =>
  passagesOf(doc, topic).some((passage) => passage.verdict !== "doubtful");

// Segments that were not aligned are coloured by their place.
const passageColour = (doc, passage) =>
  topics.size ? topics.get(passage.topic).colour : colourOf(doc.passages.indexOf(passage));

function filteredDocuments() {
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = fold(view.names ?? "").split(/\s+/);
  return documents.filter(({ name }) => words.every((word) => fold(name).includes(word)));
}

function drawHeader(title, ...notes) {
  return make(
    "header.view",
    make("h2", { dir: "auto", tabindex: -1 }, title),
    make("p.note", { dir: "auto" }, listed(...notes)),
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
