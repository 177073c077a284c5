// Choosing a sentence, by a click, the arrow keys or dragging a cut onto it, and cutting there.

// A drag scrolls when the pointer is within this many pixels of the top or the bottom.
const SCROLL_ZONE = 48;

const menu = one("#menu");
const chosenSentence = () => one(".sentence.chosen");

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
  const number = indexAt(start) + 1;
  const [segment, next] = segments.slice(number - 1);
  if (start === segment.start) return;
  const action = (text, onclick) => make("button", { onclick }, text);
  menu.replaceChildren(
    action("Cut here", () => addCut(start)),
    ...(number > 1 ? [action(`Start ${number} here`, () => moveCut(segment.start, start))] : []),
    ...(next ? [action(`Start ${number + 1} here`, () => moveCut(next.start, start))] : []),
  );
  if (data.times) menu.append(make("span", formatTime(data.times[sentenceAt(start)][0])));
  menu.hidden = false;
  const line = chosenSentence().getClientRects()[0];
  const edge = element.closest("[dir]").dir === "rtl" ? line.right - menu.offsetWidth : line.left;
  const left = Math.min(edge, document.documentElement.clientWidth - menu.offsetWidth - 8);
  menu.style.translate = `${Math.max(left, 8)}px ${scrollY + line.top - menu.offsetHeight - 4}px`;
}

function stepSentence(body, step) {
  const sentences = all(".sentence", body);
  const next = body.contains(chosenSentence())
    ? sentenceBeside(sentences, startOf(chosenSentence()), step)
    : sentences.find((s) => topOf(s) >= viewTop());
  if (!next) return;
  offerCuts(next);
  const { top, bottom } = chosenSentence().getClientRects()[0];
  if (top < viewTop() + 50 || bottom > innerHeight - 90) scrollBy(0, top - innerHeight / 2);
  say(next.textContent, { isVisible: false });
}

function onTextKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  // One direction for the whole segment, or a paragraph in another would turn the reader back.
  const body = event.currentTarget;
  if (step) stepSentence(body, directionOf(body.textContent) === "rtl" ? -step : step);
  else if (event.key === "Enter" && !menu.hidden) one("button", menu).click();
  else return;
  event.preventDefault();
}

// Escape abandons the drag, and so does letting go beside the text.
function dragCut(event, start) {
  if (event.button) return;
  const [grip, drag] = [event.currentTarget, new AbortController()];
  let pointer = null;
  event.preventDefault();
  endTyping();
  focusOn(grip.closest("section"));
  grip.setPointerCapture(event.pointerId);
  chooseSentence(null);

  function aim({ clientX: x, clientY: y }) {
    const { left, right } = one("#segments").getBoundingClientRect();
    const sentence = document.elementFromPoint(x, y)?.closest(".sentence");
    if (x < left || x > right) chooseSentence(null);
    else if (sentence && canMove(start, startOf(sentence))) chooseSentence(sentence);
  }
  function scroll() {
    if (drag.signal.aborted) return;
    requestAnimationFrame(scroll);
    if (!pointer) return;
    const bottom = innerHeight - parseFloat(getComputedStyle(one("main")).scrollMarginBottom);
    const above = Math.max(viewTop() + SCROLL_ZONE - pointer.clientY, 0);
    scrollBy(0, (Math.max(pointer.clientY + SCROLL_ZONE - bottom, 0) - above) / 3);
    aim(pointer);
  }
  function end(isDropped) {
    const to = isDropped && chosenSentence() ? startOf(chosenSentence()) : start;
    drag.abort();
    if (to === start) chooseSentence(null);
    else moveCut(start, to);
  }
  const on = (type, listener) => addEventListener(type, listener, { signal: drag.signal });
  on("pointermove", (moved) => aim((pointer = moved)));
  on("pointerup", () => end(true));
  on("pointercancel", () => end(false));
  on("keydown", ({ key }) => key === "Escape" && end(false));
  scroll();
}

document.addEventListener("click", ({ target }) => {
  // Selecting words to copy them is no choice of a sentence.
  const sentence = getSelection().isCollapsed && target.closest(".sentence:not(.chosen)");
  if (sentence) offerCuts(sentence);
  else chooseSentence(null);
});
addEventListener("keydown", ({ key }) => key === "Escape" && chooseSentence(null));
addEventListener("resize", () => chooseSentence(null));
