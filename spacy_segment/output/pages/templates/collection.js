// The collection page: which view an address shows, the list of topics, the fields and printing.

const main = one("main");
const fields = { search: one("#search"), names: one("#names") };
// Milliseconds without a keystroke before a field takes effect.
const TYPING_PAUSE = 150;
const FOLDS = ".expand, details > summary";

function drawLegend(docs) {
  const entry = (topic) => {
    const n = docs.filter((doc) => isFound(doc, topic)).length;
    const link = linkTo(
      `a.${topic.colour}`,
      { topic: topic.id },
      drawBadge(topic),
      make("b", { dir: "auto" }, topic.name),
      make("span.note.share", `${n}/${docs.length}`),
      topic.note && make("span.note.keywords", { dir: "auto" }, topic.note),
    );
    if (topic.id === (view.review ?? view.topic)) link.setAttribute("aria-current", "page");
    return make("li", link);
  };
  one("nav ul").replaceChildren(...allTopics.map(entry));
}

// What the address names and the page does not have, if anything.
function findUnknown(address, doc) {
  const topic = [view.topic, view.review].find((id) => isGiven(id) && !topics.has(id));
  if (isGiven(topic)) return `${isFind ? "label" : "topic"} “${topic}”`;
  if (isGiven(view.document) && !doc) return `document “${view.document}”`;
  const isKnown = Object.keys(view).every((part) => ADDRESS_PARTS.includes(part));
  return !isKnown || (isGiven(view.review) && !(isFind && doc)) ? `view “#${address}”` : null;
}

function drawUnknown(unknown) {
  return [
    drawHeader("Not in this page", `There is no ${unknown}.`),
    make("a.tool", { href: "#" }, "Go to all documents"),
  ];
}

// The filter holds from view to view, so every view says what it leaves out.
function drawFilterNote(docs, doc) {
  if (docs.length === documents.length) return null;
  return make(
    "p.filtered.panel.note",
    `The filter “${view.names}” leaves ${docs.length} of ${count(documents.length, "document")}. `,
    doc && [linkTo("a", {}, "List them"), " · "],
    linkTo("a", { ...view, names: "" }, "Remove the filter"),
  );
}

function show(address, isReturn) {
  view = Object.fromEntries(new URLSearchParams(address));
  const [docs, query] = [filteredDocuments(), view.search?.trim()];
  const [topic, doc] = [topics.get(view.topic), documentNamed(view.document)];
  const unknown = findUnknown(address, doc);
  const isOverview = !unknown && !topic && !doc && !query;
  const drawView = () => {
    if (unknown) return drawUnknown(unknown);
    if (isGiven(view.review)) return drawReview(doc, topics.get(view.review));
    if (topic) return drawTopic(docs, topic);
    if (doc) return drawDocument(doc);
    return query ? drawSearch(docs, query) : drawOverview(docs);
  };
  main.replaceChildren(make("div", drawFilterNote(docs, isReading()), drawView()));
  drawLegend(docs);
  document.body.classList.toggle("overview", isOverview);
  const place = isOverview ? "" : one("h2", main).textContent;
  for (const element of all(".place")) element.textContent = element.title = place;
  document.title = listed(place, one("h1").textContent);
  one("#all").href = `#${addressOf({})}`;
  one("#all").ariaCurrent = isOverview ? "page" : null;
  for (const [name, field] of Object.entries(fields)) field.value = view[name] ?? "";
  const pointed = view.at
    ? all(`[data-start="${Number(view.at)}"]:not(.exemplar, .sentence)`, main)
    : [];
  const target = pointed.at(-1) ?? one(".reading mark.hit") ?? one("mark.current");
  target?.classList.add("target");
  if (!isReturn) showTarget(isOverview);
}

// Go to what the address points at, and take the keyboard there unless the reader is typing.
function showTarget(isOverview) {
  const [target, field] = [one(".target", main), isTyping() && document.activeElement];
  if (target) jumpTo(target, target.matches("mark") ? innerHeight / 5 : 0);
  else scrollTo(0, 0);
  if (field) focusOn(field);
  else if (!target && !isOverview) focusOn(one("h2", main));
}

const isOpen = (fold) => fold.ariaExpanded === "true" || fold.parentNode.open === true;
const scrollers = () => [document.scrollingElement, ...all("nav, .matrix")];
const controls = () => all("a, button, summary, [tabindex]", one(".columns"));

// What is unfolded, how far everything is scrolled, and where the keyboard is.
const places = {
  note: () => ({
    open: all(FOLDS, main).flatMap((fold, i) => (isOpen(fold) ? [i] : [])),
    scrolls: scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    focus: controls().indexOf(document.activeElement),
  }),
  restore({ open, scrolls, focus }) {
    all(FOLDS, main).forEach((fold, i) => isOpen(fold) === open.includes(i) || fold.click());
    scrollers().forEach((scroller, i) => scroller.scrollTo(...(scrolls[i] ?? [0, 0])));
    focusOn(controls()[focus]);
  },
};

const go = followAddress(show, places);

// Draw the same view again, after what it shows has changed.
function redraw() {
  const place = places.note();
  show(addressOf(view), true);
  places.restore(place);
}

// Typing makes one entry in the history, not one for each letter.
let typingTimer;
function onTyping(field, act) {
  field.oninput = () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => act(field.value, { replace: field.id in view }), TYPING_PAUSE);
  };
}
// An open document stays open, and is searched.
onTyping(fields.search, (search, options) =>
  go(addressOf(isReading() ? { ...view, at: null, search } : { search }), options),
);
onTyping(fields.names, (names, options) => {
  const place = isReading() && topOf(one("h2", main));
  go(addressOf({ ...view, names }), options);
  if (isReading()) scrollBy(0, topOf(one("h2", main)) - place);
});
fields.search.onkeydown = (event) => {
  if (event.isComposing || !isReading()) return;
  if (event.key === "Enter") stepToHit(event.shiftKey ? -1 : 1);
  else if (event.key === "Escape") focusOn(one(".target", main) ?? one("h2", main));
  else return;
  event.preventDefault();
};
onKeys({ "/": () => fields.search.focus() });

// Paper has no buttons, so whatever is folded away is opened for printing.
let unfolded = [];
function setPrinting(isPrinting) {
  const folded = all(FOLDS, main).filter((fold) => !isOpen(fold));
  for (const control of isPrinting ? folded : unfolded) control.click();
  unfolded = isPrinting ? [...unfolded, ...folded] : [];
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));
