// Small helpers for every page. All scripts of a page share one module scope, in the order in which
// its template lists them. They are formatted by `prettier --print-width 100`.

const data = JSON.parse(document.getElementById("data").textContent);
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const ascending = (a, b) => a - b;
const isGiven = (value) => value !== undefined && value !== null && value !== false;

// make("p.note", {title}, "words", child), where the attributes may be left out. Strings become text
// nodes, and nothing on the page is ever parsed as HTML: that is what keeps users' text as text.
function make(selector, ...children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (isGiven(child)) element.append(child);
  if (element.dir === "auto" && element.firstChild) element.dir = directionOf(element.textContent);
  return element;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

// A browser goes by the first letter, but Arabic and Hebrew often open with a Latin name.
function directionOf(text) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const nRightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return 3 * nRightToLeft >= words.length ? "rtl" : "ltr";
}

// The key in lower case. In a layout without Latin letters, it is the letter in the same place.
const keyOf = ({ key, code }) =>
  (/^[^\0-\x7f]+$/.test(key) && /^Key.$/.test(code) ? code.at(-1) : key).toLowerCase();
const isTyping = () => document.activeElement.matches("input:not([type=range]), textarea");

// Calls the action for a key that is pressed alone, and not typed into a field.
function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const action = actions[keyOf(event)];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || isTyping()) return;
    event.preventDefault();
    action();
  });
}

// page.css defines twelve colours.
const colourOf = (index) => (isGiven(index) ? `c${index % 12}` : "c-none");
const count = (n, noun, plural = `${noun}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

const listed = (...items) => items.filter(Boolean).join(" · ");

function formatTime(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (n) => String(n).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(Math.floor(seconds) % 60)}`;
}

// How many of these sorted items come before the first for which `isPast` holds.
function bisect(items, isPast) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

const topOf = (element) => element.getBoundingClientRect().top;
const startOf = (element) => Number(element.dataset.start);
const focusOn = (element) => element?.focus({ preventScroll: true });

// Of these sentences' elements, the first that starts after an offset, or with step -1 before it.
const sentenceBeside = (sentences, offset, step) =>
  sentences[step > 0 ? "find" : "findLast"]((s) => step * (startOf(s) - offset) > 0);

// Where the part of the window begins that no bar covers.
const viewTop = () => parseFloat(getComputedStyle(one("main")).scrollMarginTop);

// Unlike scrollIntoView, this leaves the notebook around a frame where it is.
function jumpTo(element, margin = 0) {
  scrollBy(0, topOf(element) - viewTop() - margin);
  focusOn(element);
}
