// The document page: what each action does, and the bar of tools.

const source = new Source(data);
const edits = new Edits(source, () => edit(() => {}));
let segments = [];

const indexAt = (offset) => bisect(segments, ({ start }) => start > offset) - 1;
const segmentAt = (offset) => segments[indexAt(offset)];
const sectionAt = (offset) => sections.get(segmentAt(offset).start);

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
  one("#inherit").hidden = !edits.inherited();
  showTools(edits, { fewer: solution > 0, more: solution < data.solutions.length - 1 });
}

// Make an edit. The sentence at the top of the window stays there, and the keyboard stays near.
function edit(change) {
  const sentences = scrollY > one("#segments").offsetTop ? all(".sentence") : [];
  const anchor = sentences[bisect(sentences, (sentence) => topOf(sentence) >= viewTop())];
  const before = anchor && topOf(anchor);
  const focused = document.activeElement.closest("[data-start]");
  endTyping();
  change();
  refresh();
  const after = anchor && one(`.sentence[data-start="${startOf(anchor)}"]`);
  if (after) scrollBy(0, topOf(after) - before);
  if (!focused || document.activeElement !== document.body) return;
  const heir = focused.matches("nav a")
    ? all("nav > ol > li > a")[indexAt(startOf(focused))]
    : sectionAt(startOf(focused));
  focusOn(heir);
}

function addCut(start) {
  edit(() => edits.add(start));
  editTitle(start);
}

function moveCut(start, to) {
  edit(() => edits.move(segmentAt(start), to));
  focusOn(sectionAt(to));
}

// Whether the cut at `start` can go to a sentence, and leave one on either side.
const canMove = (start, to) => segmentAt(start - 1).start < to && to < segmentAt(start).end;

// The button stays under the pointer, so that it can be pressed again.
function nudgeCut(start, step, button) {
  const to = data.sentences[sentenceAt(start) + step];
  if (!canMove(start, to))
    return say("A segment keeps at least one sentence. Remove the cut to join two.");
  const top = (offset) => one(button, sectionAt(offset)).getBoundingClientRect().top;
  const before = top(start);
  moveCut(start, to);
  scrollBy(0, top(to) - before);
  focusOn(one(button, sectionAt(to)));
}

function removeCut(start) {
  const segment = segmentAt(start);
  edit(() => edits.remove(segment));
  focusOn(one(".body", sectionAt(start)));
  say(`Joined “${segment.title}” with the segment before.`);
}

const choose = (solution) => edit(() => edits.choose(solution));

connectTools({
  fewer: () => choose(edits.state.solution - 1),
  more: () => choose(edits.state.solution + 1),
  undo: () => edit(() => edits.undo()),
  redo: () => edit(() => edits.redo()),
  reset: () => edit(() => edits.reset()),
  download: () =>
    say(`Downloading ${download(source, segments)}. Give it to spacy-segment split with --cuts.`),
  chapters: copyChapters,
});
one("#solution").oninput = ({ target }) => choose(target.valueAsNumber);
one("#inherit button").onclick = () => {
  const inherited = edits.inherited();
  edit(() => edits.change((state) => Object.assign(state, inherited)));
  one("#undo").focus();
};
one("dialog button").onclick = () => one("dialog").close();

refresh();
if (!edits.isFresh) say("Your earlier edits are back. Reset discards them.");
followAddress(showSegment);
