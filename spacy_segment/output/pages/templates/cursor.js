// Choosing a sentence, by a click, the arrow keys or dragging a cut onto it, and cutting there.

const menu = one("#menu");
const startOf = (element) => Number(element.dataset.start);
const chosenSentence = () => one(".sentence.chosen");

// The segment that holds an offset, and the one after it.
const segmentsAround = (offset) => segments.slice(bisect(segments, (s) => s.start > offset) - 1);

// `element` may be null. A sentence that spans several blocks has an element in each.
function chooseSentence(element) {
  for (const old of all(".sentence.chosen")) old.classList.remove("chosen", "first");
  menu.hidden = true;
  if (!element) return;
  const parts = all(`.sentence[data-start="${startOf(element)}"]`);
  for (const part of parts) part.classList.add("chosen");
  parts[0].classList.add("first");
}

function offerCuts(element) {
  chooseSentence(element);
  const start = startOf(element);
  const [segment, next] = segmentsAround(start);
  if (start === segment.start) return;
  const number = segments.indexOf(segment) + 1;
  const action = (text, onclick) => make("button", { onclick }, text);
  menu.replaceChildren(
    action("Cut here", () => addCut(start)),
    ...(number > 1 ? [action(`Start ${number} here`, () => moveCut(segment, start))] : []),
    ...(next ? [action(`Start ${number + 1} here`, () => moveCut(next, start))] : []),
  );
  if (data.times)
    menu.append(make("span", {}, formatTime(data.times[data.sentences.indexOf(start)][0])));
  menu.hidden = false;
  const line = chosenSentence().getClientRects()[0];
  const left = Math.min(line.left, document.documentElement.clientWidth - menu.offsetWidth - 8);
  menu.style.translate = `${Math.max(left, 8)}px ${scrollY + line.top - menu.offsetHeight - 4}px`;
}

function stepSentence(body, step) {
  const sentences = all(".sentence", body);
  const from = body.contains(chosenSentence()) ? startOf(chosenSentence()) : null;
  const next =
    from === null
      ? sentences.find((s) => s.getBoundingClientRect().top >= viewTop())
      : sentences[step > 0 ? "find" : "findLast"]((s) => step * (startOf(s) - from) > 0);
  if (!next) return;
  offerCuts(next);
  const { top, bottom } = chosenSentence().getClientRects()[0];
  if (top < viewTop() + 50 || bottom > innerHeight - 90) scrollBy(0, top - innerHeight / 2);
  say(next.textContent, { isVisible: false });
}

function onTextKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) stepSentence(event.currentTarget, step);
  else if (event.key === "Enter" && !menu.hidden) one("button", menu).click();
  else return;
  event.preventDefault();
}

function dragCut(event, segment) {
  const [grip, i] = [
    event.currentTarget,
    segments.findIndex(({ start }) => start === segment.start),
  ];
  event.preventDefault();
  chooseSentence(null);
  grip.setPointerCapture(event.pointerId);
  grip.onpointermove = ({ clientX, clientY }) => {
    const sentence = document.elementFromPoint(clientX, clientY)?.closest(".sentence");
    if (sentence && segments[i - 1].start < startOf(sentence) && startOf(sentence) < segment.end)
      chooseSentence(sentence);
  };
  grip.onpointerup = grip.onpointercancel = ({ type }) => {
    const to = chosenSentence() && startOf(chosenSentence());
    grip.onpointermove = grip.onpointerup = grip.onpointercancel = null;
    if (to && to !== segment.start && type === "pointerup") moveCut(segment, to);
    else chooseSentence(null);
  };
}

document.addEventListener("click", ({ target }) => {
  // Selecting words to copy them is no choice of a sentence.
  const sentence = getSelection().isCollapsed && target.closest(".sentence:not(.chosen)");
  if (sentence) offerCuts(sentence);
  else chooseSentence(null);
});
addEventListener("keydown", ({ key }) => key === "Escape" && chooseSentence(null));
addEventListener("resize", () => chooseSentence(null));
