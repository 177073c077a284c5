// The overview of found passages: a table of documents by labels, whose cells lead to their cases.

function drawMatrix(docs, title) {
  const column = (topic) =>
    make("th", { scope: "col" }, linkTo("a", { topic: topic.id }, topic.name));
  const row = (doc) =>
    make(
      "tr",
      make("th", { scope: "row" }, nameLink(doc)),
      allTopics.map((topic) => drawCell(doc, topic)),
    );
  const table = make(
    "table",
    make("thead", make("tr", make("th", { scope: "col" }, "Document"), allTopics.map(column))),
    make("tbody", docs.map(row)),
  );
  return [
    drawHeader(title, `Threshold ${data.threshold}`, "✓ found", "? doubtful", "– absent"),
    drawReviewLink(docs),
    make("div.matrix.panel", table),
  ];
}

function drawCell(doc, topic) {
  const { verdict, score, candidates, isChecked } = doc.answers.get(topic);
  const detail = isChecked ? "checked" : verdict !== "absent" && candidates[0].score.toFixed(2);
  const cell = linkTo(
    `a.chip.${topic.colour}.${verdict}`,
    caseAddress({ doc, topic }),
    [VERDICT_SIGNS[verdict], detail].filter(Boolean).join(" "),
  );
  cell.title = `${verdict}; the best passage scored ${score.toFixed(2)}`;
  return make("td", cell);
}
