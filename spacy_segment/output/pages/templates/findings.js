// The answer for each document and label: what the finder proposed, under the analyst's decisions.

// A decision is {document, topic, start, end, right}: whether a passage of the document with that
// number has the label.
const decisions = new EditHistory({ list: [] }, () => afterDecision());

const overlapOf = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);
const logOdds = (score) => Math.log((score + 1e-4) / (1 - score + 1e-4));

// An answer has its `verdict`, the `passages` that stand, and all `candidates` with the best first.
function answerOf(doc, topic, decided) {
  const isOnTopic = (passage) => passage.topic === topic.id;
  const proposed = doc.candidates.filter(isOnTopic);
  const own = decided.filter(isOnTopic).map((decision) => ({
    ...proposed.find(({ start, end }) => start === decision.start && end === decision.end),
    ...decision,
    verdict: decision.right ? "found" : "absent",
    isMatch: decision.right,
  }));
  // A passage that was marked over a candidate corrects its bounds.
  const isDecided = (candidate) =>
    own.some(
      (d) => overlapOf(d, candidate) > (d.right ? 0 : (candidate.end - candidate.start) / 2),
    );
  const isConfirmed = own.some(({ right }) => right);
  const rest = proposed
    .filter((candidate) => !isDecided(candidate))
    .map((c) =>
      isConfirmed && c.verdict !== "found" ? { ...c, verdict: "absent", isMatch: false } : c,
    )
    .sort((a, b) => b.score - a.score);
  const candidates = [...own.filter((d) => d.right), ...rest, ...own.filter((d) => !d.right)];
  const verdict = candidates[0]?.verdict ?? "absent";
  return {
    verdict,
    score: Math.max(0, ...proposed.map((c) => c.score)),
    candidates,
    passages: candidates.filter((candidate) => candidate.verdict !== "absent"),
    isChecked: isConfirmed || (verdict === "absent" && own.length > 0),
  };
}

function applyDecisions() {
  const decided = documents.map(() => []);
  for (const decision of decisions.state.list) decided[decision.document].push(decision);
  documents.forEach((doc, i) => {
    doc.answers = new Map(allTopics.map((topic) => [topic, answerOf(doc, topic, decided[i])]));
    doc.passages = [...doc.answers.values()]
      .flatMap(({ passages }) => passages)
      .sort((a, b) => a.start - b.start);
  });
  showTools(decisions, { examples: decisions.state.list.length > 0 });
}

// A decision replaces the earlier ones about the same words.
function decide(doc, topic, { start, end }, right) {
  const decision = { document: documents.indexOf(doc), topic: topic.id, start, end, right };
  const isReplaced = (old) =>
    old.document === decision.document && old.topic === topic.id && overlapOf(old, decision) > 0;
  decisions.change(
    (state) => (state.list = [...state.list.filter((d) => !isReplaced(d)), decision]),
  );
  applyDecisions();
}

// Every document with `only` or with every label, from the score nearest to the threshold outwards.
function casesOf(docs, only = null) {
  const distance = ({ answer }) => Math.abs(logOdds(answer.score) - logOdds(data.threshold));
  return (only ? [only] : allTopics)
    .flatMap((topic) => docs.map((doc) => ({ doc, topic, answer: doc.answers.get(topic) })))
    .sort((a, b) => distance(a) - distance(b));
}

const isDoubtful = ({ answer }) => answer.verdict === "doubtful";
const textOf = (doc, { start, end }) => doc.source.slice(start, end).trim();

function downloadTable() {
  const columns = (doc, topic) => {
    const { verdict, score, candidates, isChecked } = doc.answers.get(topic);
    const matches = candidates.filter(({ isMatch }) => isMatch).sort((a, b) => a.start - b.start);
    const candidate = !matches.length && candidates.find(({ right }) => right === undefined);
    const text = matches.map((match) => textOf(doc, match)).join("\n\n");
    const candidateText = candidate ? textOf(doc, candidate) : "";
    return [text, verdict, score, candidateText, isChecked ? "yes" : "no"];
  };
  const heads = ({ id }) => [
    id === "id" ? "id (label)" : id,
    ...["verdict", "score", "candidate", "checked"].map((part) => `${id}: ${part}`),
  ];
  const rows = [
    ["id", ...allTopics.flatMap(heads)],
    ...documents.map((doc) => [doc.id, ...allTopics.flatMap((topic) => columns(doc, topic))]),
  ];
  // The mark tells Excel that this is UTF-8.
  saveFile("found.csv", `\ufeff${rows.map((row) => `${row.map(csvCell)}\n`).join("")}`, "text/csv");
  const nOpen = casesOf(documents).filter(isDoubtful).length;
  say(`Downloading found.csv${nOpen ? `, with ${count(nOpen, "case")} still doubtful` : ""}.`);
}

// As output/spreadsheet.py: no cell is taken for a formula, or is longer than Excel allows.
function csvCell(value) {
  if (typeof value === "number") return value;
  const plain = String(value).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, " ");
  const text = /^(\s*[=+\-@＝＋－＠]|\t)/.test(plain) ? `'${plain}` : plain;
  const cell = text.length > data.longestCell ? `${text.slice(0, data.longestCell - 1)}…` : text;
  return /[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function downloadExamples() {
  const line = ({ document, topic, start, end, right }) => {
    const doc = documents[document];
    const text = textOf(doc, { start, end });
    return jsonLine({ label: topic, text, right, id: doc.id, start_char: start, end_char: end });
  };
  saveFile("decisions.jsonl", decisions.state.list.map(line).join(""), "application/jsonl");
  const hadExamples = data.topics.some(({ nExamples }) => nExamples);
  say(
    hadExamples
      ? "Downloading decisions.jsonl. Add its lines to your --examples, and run find again."
      : "Downloading decisions.jsonl. Run find again with your queries and --examples decisions.jsonl.",
  );
}

function afterDecision(change = () => {}) {
  change();
  applyDecisions();
  redraw();
}

// Undo and redo show the case that they changed, if the analyst is going through the cases.
function stepThroughDecisions(step) {
  const before = decisions.state.list;
  afterDecision(step);
  const { list } = decisions.state;
  const changed = (list.length < before.length ? before : list).at(-1);
  if (isGiven(view.review) && topics.has(changed?.topic))
    openCase({ doc: documents[changed.document], topic: topics.get(changed.topic) });
}

connectTools({
  undo: () => stepThroughDecisions(() => decisions.undo()),
  redo: () => stepThroughDecisions(() => decisions.redo()),
  reset: () => afterDecision(() => decisions.reset()),
  table: downloadTable,
  examples: downloadExamples,
});
applyDecisions();
if (!decisions.isFresh) say("Your earlier decisions are back. Reset discards them.");
