// One whole document of the collection: in its segments, or with its matches marked.

function drawDocument(doc) {
  const hits = hitsIn(doc);
  const lacks = allTopics.filter((topic) => !topic.isRest && !passagesOf(doc, topic).length);
  const total = count(doc.passages.length, isFind ? "passage" : "segment");
  return make(
    "div.reading",
    drawHeader(
      doc.name,
      total,
      lacks.length && `lacks: ${lacks.map(({ name }) => name).join("; ")}`,
    ),
    drawHitCount(doc, hits),
    isFind
      ? drawMatches(doc, hits)
      : [drawStrip(doc), doc.passages.map((segment, i) => drawSegment(doc, segment, i, hits))],
  );
}

const hitsIn = (doc) => (view.search?.trim() ? findHits(doc, view.search.trim()).hits : []);

function drawHitCount(doc, hits) {
  if (!view.search?.trim()) return null;
  return make(
    "p.hits.panel.note",
    `${quoted(view.search.trim())}: ${countHits(hits)} in this document · `,
    hits.length > 1 && [
      make("button", { title: "Enter, in the search field", onclick: () => stepToHit(1) }, "Next"),
      " · ",
    ],
    linkTo("a", { search: view.search }, "Search the other documents"),
  );
}

function stepToHit(step) {
  const hits = all("mark.hit[data-start]", main);
  const next = hits.at((hits.indexOf(one(".target", main)) + step) % hits.length);
  if (next) go(addressOf({ ...view, at: next.dataset.start }), { replace: true });
}

function drawSegment(doc, segment, i, marks) {
  const topic = topics.get(segment.topic);
  const link =
    topic && linkTo("a.note.compare", { topic: topic.id, document: doc.name }, `${topic.name} ›`);
  const header = drawHeading(segment, topic?.badge ?? i + 1, link);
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
    classes: `match.${passageColour(doc, match)}.${match.verdict}`,
    label: match.topic + (match.verdict === "doubtful" ? "?" : ""),
  });
  const entry = (match) =>
    linkTo(
      `a.chip.${passageColour(doc, match)}.${match.verdict}`,
      { review: match.topic, document: doc.name, at: match.start },
      `${match.topic}: ${describeStanding(match)}`,
    );
  return [
    make("p.matches", doc.passages.map(entry)),
    make(
      "div.panel",
      doc.source.draw(0, doc.source.length, { marks: [...doc.passages.map(mark), ...hits] }),
    ),
  ];
}
