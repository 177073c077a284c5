// One document and label: the candidate in its context, to confirm, reject or replace.

const VERDICT_SIGNS = { found: "✓", doubtful: "?", absent: "–" };

// The open case: its `doc`, `topic` and `candidate`, and the numbers of the sentences at which the
// analyst's marking began (`anchor`) and ends (`head`).
let review = null;

// A `topic` in the address keeps the cases to that label.
const caseAddress = ({ doc, topic }, only = null) => ({
  review: topic.id,
  document: doc.name,
  topic: only,
});
const openCase = (next) => go(addressOf(caseAddress(next, view.topic)), { replace: true });
const casesInView = () => casesOf(filteredDocuments(), topics.get(view.topic));

function drawReviewLink(docs, topic = null) {
  const doubtful = casesOf(docs, topic).filter(isDoubtful);
  if (!doubtful.length) return make("p.note.start", "No case is doubtful.");
  const words = `Review ${count(doubtful.length, "doubtful case")}`;
  return make("p.start", linkTo("a.tool.primary", caseAddress(doubtful[0], topic?.id), words));
}

function describeStanding({ verdict, score, right }) {
  if (right !== undefined) return right ? "confirmed" : "rejected";
  return `${verdict === "absent" ? "unlikely" : verdict} ${score.toFixed(2)}`;
}

function drawReview(doc, topic) {
  const { candidates } = doc.answers.get(topic);
  const candidate = candidates.find(({ start }) => String(start) === view.at) ?? candidates[0];
  review = { doc, topic, candidate };
  const hits = hitsIn(doc);
  const mark = (passage) => ({
    ...passage,
    classes: `match.${topic.colour}.${passage.verdict}${passage === candidate ? ".current" : ""}`,
    label: describeStanding(passage),
  });
  const choice = (passage) =>
    linkTo(
      `a.chip.${passage.verdict}${passage === candidate ? ".current" : ""}`,
      { ...view, at: passage.start },
      describeStanding(passage),
    );
  const button = (id, key, words, onclick) =>
    make(
      "button.tool",
      { id, onclick, "aria-keyshortcuts": key },
      make("span", words),
      make("kbd", key),
    );
  const nDoubtful = casesInView().filter(isDoubtful).length;
  const verdict = make(
    `div.verdict.panel.${topic.colour}`,
    make(
      "p",
      make("b", { dir: "auto" }, topic.name),
      make("span.note.query", { dir: "auto" }, topic.note),
      make("bdi.note", doc.name),
    ),
    make(
      "p.choices",
      candidates.map(choice),
      make("span.note.left", `threshold ${data.threshold} · ${nDoubtful} doubtful left`),
    ),
    make(
      "p.actions",
      button("confirm", "Y", "Confirm", () => settle(true)),
      button("reject", "N", "Reject", () => settle(false)),
      button("mark", "M", "Mark another", toggleMarking),
      button("previous", "K", "Previous", () => stepCase(-1)),
      button("next", "J", "Next", () => stepCase(1)),
    ),
  );
  const text = new Source(doc).draw(0, doc.source.length, {
    marks: [...candidates.map(mark), ...hits],
  });
  return make(
    "div.reading.review",
    drawHeader(doc.name, "Click or select sentences to mark them"),
    drawHitCount(doc, hits),
    make("div.panel", { onclick: markByPointer }, text),
    verdict,
  );
}

const isOpenCase = ({ doc, topic }) => doc === review.doc && topic === review.topic;

function stepCase(step) {
  const cases = casesInView();
  const next = cases[cases.findIndex(isOpenCase) + step];
  if (next) openCase(next);
  else say(`This is the ${step > 0 ? "last" : "first"} case.`);
}

// Decide, and go on to the next doubtful case, which may be another candidate of this one.
function settle(right) {
  const { doc, topic } = review;
  const passage = markedPassage() ?? review.candidate;
  if (!passage) return;
  const wasDoubtful = doc.answers.get(topic).verdict === "doubtful";
  decide(doc, topic, passage, right);
  const cases = casesInView();
  const next = [...cases.slice(cases.findIndex(isOpenCase)), ...cases].find(isDoubtful);
  const done = `${right ? "Confirmed" : "Rejected"} for ${topic.name} in ${doc.name}.`;
  openCase(wasDoubtful && next ? next : review);
  say(wasDoubtful && !next ? `${done} No doubtful case is left.` : done);
}

function markedPassage() {
  const { doc, anchor, head } = review;
  if (anchor === undefined) return null;
  const end = doc.sentences[Math.max(anchor, head) + 1] ?? doc.source.length;
  return { start: doc.sentences[Math.min(anchor, head)], end };
}

const numberOf = (sentence) => bisect(review.doc.sentences, (s) => s > startOf(sentence)) - 1;

// Without arguments, this ends the marking.
function markSentences(anchor, head = anchor) {
  Object.assign(review, { anchor, head });
  const passage = markedPassage();
  for (const sentence of all(".sentence", main)) {
    const start = startOf(sentence);
    sentence.classList.toggle("chosen", passage?.start <= start && start < passage.end);
  }
  one("#confirm span").textContent = passage ? "Confirm marked" : "Confirm";
  one("#reject span").textContent = passage ? "Reject marked" : "Reject";
  one("#mark span").textContent = passage ? "Cancel" : "Mark another";
}

// Marking starts at the candidate or the search's hit if that is in sight, or else at the top.
function toggleMarking() {
  if (markedPassage()) return markSentences();
  const isBelowTop = (element) => topOf(element) >= viewTop();
  const target = one("mark.target", main);
  const isInSight = target && isBelowTop(target) && topOf(target) < innerHeight;
  const first = isInSight ? target.closest(".sentence") : all(".sentence", main).find(isBelowTop);
  if (!first) return;
  markSentences(numberOf(first));
  say("Click a sentence, or move with ↑ ↓. Shift extends, and so does a click on the next one.");
}

function markByPointer({ target, shiftKey }) {
  const selection = getSelection();
  const { anchor, head } = review;
  const sentence = target.closest(".sentence");
  if (!selection.isCollapsed && !(shiftKey && anchor !== undefined)) {
    const selected = all(".sentence", main).filter((s) => selection.containsNode(s, true));
    if (selected.length) markSentences(numberOf(selected[0]), numberOf(selected.at(-1)));
  } else if (sentence) {
    const number = numberOf(sentence);
    const [first, last] = [Math.min(anchor, head), Math.max(anchor, head)];
    // A phone has no Shift key.
    if (number === first - 1) markSentences(last, number);
    else if (number === last + 1) markSentences(first, number);
    else markSentences(shiftKey ? (anchor ?? number) : number, number);
    selection.removeAllRanges();
  }
}

function moveMarking(step, extend) {
  const next = sentenceBeside(all(".sentence", main), review.doc.sentences[review.head], step);
  if (!next) return;
  markSentences(extend ? review.anchor : numberOf(next), numberOf(next));
  const { top, bottom } = next.getBoundingClientRect();
  if (top < viewTop() || bottom > topOf(one(".verdict"))) scrollBy(0, top - innerHeight / 3);
  say(next.textContent, { isVisible: false });
}

for (const key of "ynmkj")
  onKeys({ [key]: () => one(`.verdict [aria-keyshortcuts="${key}" i]`)?.click() });
addEventListener("keydown", (event) => {
  if (!one(".verdict") || !markedPassage() || isTyping()) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step) moveMarking(step, event.shiftKey);
  else if (event.key === "Escape") markSentences();
  else return;
  event.preventDefault();
});
