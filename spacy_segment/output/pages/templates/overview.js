// All documents at a glance, as a strip for each.

function drawOverview(docs) {
  const title =
    docs.length === documents.length
      ? "All documents"
      : `${docs.length} of ${count(documents.length, "document")}`;
  if (!docs.length)
    return drawHeader(documents.length ? "No name matches the filter" : "No documents");
  if (isFind) return drawMatrix(docs, title);
  const hint = topics.size
    ? "Choose a topic to compare its passages, or a name to read the document"
    : "Not aligned · choose a name to read the document";
  const rows = docs.map((doc) => make("li", nameLink(doc), drawStrip(doc)));
  // A rare long name wraps, and leaves the room to the strips.
  const lengths = docs.map(({ name }) => name.length).sort(ascending);
  const width = lengths[Math.floor(0.9 * docs.length)];
  return [
    drawHeader(title, hint),
    make("ul.strips.panel", { style: `--name: ${width + 1}ch` }, rows),
  ];
}
