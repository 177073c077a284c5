// All documents at a glance: a strip for each, or a table of documents by labels.

function drawOverview(docs) {
  const title =
    docs.length === documents.length
      ? "All documents"
      : `${docs.length} of ${count(documents.length, "document")}`;
  if (!docs.length)
    return drawHeader(documents.length ? "No name matches the filter" : "No documents");
  if (isFind) {
    const key =
      "✓ found, with its score · ? found, but doubtful · – lacking · (?) lacking, but a passage came close";
    return [drawHeader(title, key), drawMatrix(docs)];
  }
  const hint = topics.size
    ? "Choose a topic to compare its passages, or a name to read the document"
    : "Not aligned · choose a name to read the document";
  const rows = docs.map((doc) => make("li", {}, nameLink(doc), drawStrip(doc)));
  // A rare long name wraps, and leaves the room to the strips.
  const width = docs.map(({ name }) => name.length).sort((a, b) => a - b)[
    Math.floor(0.9 * docs.length)
  ];
  return [
    drawHeader(title, hint),
    make("ul.strips.panel", { style: `--name: ${width + 1}ch` }, rows),
  ];
}

function drawMatrix(docs) {
  const labels = [...topics.values()];
  const column = (topic) =>
    make("th", { scope: "col" }, linkTo("a", { topic: topic.id }, topic.name));
  const row = (doc) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, nameLink(doc)),
      labels.map((topic) => drawCell(doc, topic)),
    );
  return make(
    "div.matrix.panel",
    {},
    make(
      "table",
      {},
      make(
        "thead",
        {},
        make("tr", {}, make("th", { scope: "col" }, "Document"), labels.map(column)),
      ),
      make("tbody", {}, docs.map(row)),
    ),
  );
}

function drawCell(doc, topic) {
  const { score, isDoubtful } = bestOf(doc, topic) ?? {};
  if (!passagesOf(doc, topic).length) {
    const title = isGiven(score) && `No match. The best passage scored ${score.toFixed(2)}.`;
    return make("td.lacking", { title }, isDoubtful ? "(?)" : "–");
  }
  const classes = `a.found.${colourOf(topic.colour)}${isDoubtful ? ".doubtful" : ""}`;
  return make(
    "td",
    {},
    linkTo(
      classes,
      { topic: topic.id, document: doc.name },
      `${isDoubtful ? "?" : "✓"} ${score.toFixed(2)}`,
    ),
  );
}
