// One whole document of the collection: in its segments, or with its matches marked.

function drawDocument(doc) {
  const hits = view.search?.trim() ? findHits(doc, view.search.trim()).hits : [];
  const has = (topic) => !isGiven(topic.colour) || passagesOf(doc, topic).length;
  const lacks = [...topics.values()].filter((topic) => !has(topic)).map(({ name }) => name);
  const total = isFind
    ? count(doc.passages.length, "match", "matches")
    : count(doc.passages.length, "segment");
  return make(
    "div.reading",
    {},
    drawHeader(doc.name, total, lacks.length && `lacks: ${lacks.join("; ")}`),
    isFind
      ? drawMatches(doc, hits)
      : [drawStrip(doc), doc.passages.map((segment, i) => drawSegment(doc, segment, i, hits))],
  );
}

function drawSegment(doc, segment, i, marks) {
  const topic = topics.get(segment.topic);
  const header = make(
    "header",
    {},
    make("span.badge", {}, topic?.badge ?? i + 1),
    make("div.titles", {}, make("h3", { dir: "auto" }, segment.title), drawFacts(segment)),
    topic && linkTo("a.note.compare", { topic: topic.id, document: doc.name }, `${topic.name} ›`),
  );
  const body = drawBody(doc.source, segment, { marks });
  return make(
    `section.segment.panel.${passageColour(doc, segment)}`,
    { "data-start": segment.start, tabindex: -1 },
    header,
    body,
  );
}

function drawMatches(doc, hits) {
  const mark = (match) => ({
    ...match,
    classes: `match.${passageColour(doc, match)}${match.isDoubtful ? ".doubtful" : ""}`,
    label: match.topic + (match.isDoubtful ? "?" : ""),
  });
  const entry = (match) =>
    linkTo(
      `a.found.${passageColour(doc, match)}${match.isDoubtful ? ".doubtful" : ""}`,
      { document: doc.name, at: match.start },
      match.topic,
      " ",
      drawScore(match),
    );
  return [
    make("p.matches", {}, doc.passages.map(entry)),
    make(
      "div.panel",
      {},
      doc.source.draw(0, doc.source.length, { marks: [...doc.passages.map(mark), ...hits] }),
    ),
  ];
}
