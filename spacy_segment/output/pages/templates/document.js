// The document page: what each action does, and the bar of tools.

const source = new Source(data);
const edits = new Edits(source);
let segments = [];
let statusTimer;

function say(message, { isVisible = true } = {}) {
  const status = one("#status");
  status.textContent = message;
  status.classList.toggle("shown", isVisible);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => status.classList.remove("shown"), 5000);
}

function refresh() {
  segments = edits.segments();
  chooseSentence(null);
  drawSections();
  drawBand(segments);
  drawOutline(segments);
  const { solution } = edits.state;
  one("#count").textContent = count(segments.length, "segment");
  one("#solution").value = solution;
  one("#solution").setAttribute("aria-valuetext", one("#count").textContent);
  one("#unkept").hidden = edits.isKept || edits.isFresh;
  const canDo = {
    fewer: solution > 0,
    more: solution < data.solutions.length - 1,
    undo: edits.past.length > 0,
    redo: edits.future.length > 0,
    reset: !edits.isFresh,
  };
  // A disabled button would lose the keyboard's focus.
  for (const [id, can] of Object.entries(canDo)) one(`#${id}`).setAttribute("aria-disabled", !can);
}

// Make an edit, and keep the sentence at the top of the window where it is.
function edit(change) {
  const top = (element) => element.getBoundingClientRect().top;
  const sentences = scrollY > one("#segments").offsetTop ? all(".sentence") : [];
  const anchor = sentences[bisect(sentences, (sentence) => top(sentence) >= viewTop())];
  const before = anchor && top(anchor);
  change();
  refresh();
  const after = anchor && one(`.sentence[data-start="${startOf(anchor)}"]`);
  if (after) scrollBy(0, top(after) - before);
}

function addCut(start) {
  edit(() => edits.add(start));
  editTitle(segmentsAround(start)[0]);
}

function moveCut(segment, to) {
  edit(() => edits.move(segment, to));
  sectionAt(to).focus({ preventScroll: true });
}

// The button stays under the pointer, so that it can be pressed again.
function nudgeCut(segment, step, button) {
  const to = data.sentences[bisect(data.sentences, (start) => start >= segment.start) + step];
  if (to === undefined || to >= segment.end || segments.some(({ start }) => start === to)) {
    return say("A segment keeps at least one sentence. Remove the cut to join two.");
  }
  const top = (start) => one(button, sectionAt(start)).getBoundingClientRect().top;
  const before = top(segment.start);
  moveCut(segment, to);
  scrollBy(0, top(to) - before);
  one(button, sectionAt(to)).focus({ preventScroll: true });
}

function removeCut(segment) {
  edit(() => edits.remove(segment));
  one(".body", sectionAt(segmentsAround(segment.start)[0].start)).focus({ preventScroll: true });
  say(`Joined “${segment.title}” with the segment before.`);
}

function renameSegment(segment, title) {
  edits.rename(segment, title);
  // If a press elsewhere ended the typing, its button must last until the click.
  if (one(":active")) addEventListener("click", refresh, { capture: true, once: true });
  else refresh();
}

const choose = (solution) => edit(() => edits.choose(solution));

const tools = {
  fewer: () => choose(edits.state.solution - 1),
  more: () => choose(edits.state.solution + 1),
  undo: () => edit(() => edits.undo()),
  redo: () => edit(() => edits.redo()),
  reset: () => edit(() => edits.reset()),
  download: () =>
    say(`Downloading ${download(source, segments)}. Give it to spacy-segment split with --cuts.`),
  chapters: () => copyChapters(segments),
};
for (const [id, use] of Object.entries(tools)) {
  one(`#${id}`).onclick = ({ currentTarget }) =>
    currentTarget.getAttribute("aria-disabled") === "true" || use();
}
one("#solution").oninput = ({ target }) => choose(target.valueAsNumber);
one("dialog button").onclick = () => one("dialog").close();

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.target.matches("input.title, textarea")) return;
  const tool = { z: event.shiftKey ? tools.redo : tools.undo, y: tools.redo }[
    event.key.toLowerCase()
  ];
  if (!tool) return;
  event.preventDefault();
  tool();
});

refresh();
if (!edits.isFresh) say("Your earlier edits are back. Reset discards them.");
followAddress(showSegment);
