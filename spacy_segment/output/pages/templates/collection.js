// The collection page: which view an address shows, the list of topics, the fields and printing.

const main = one("main");
const fields = { search: one("#search"), names: one("#names") };
// Milliseconds without a keystroke before a field takes effect.
const TYPING_PAUSE = 150;

function drawLegend(docs, current) {
  const entry = (topic) => {
    const n = docs.filter((doc) =>
      doc.passages.some((passage) => passage.topic === topic.id),
    ).length;
    const link = linkTo(
      `a.${colourOf(topic.colour)}`,
      { topic: topic.id },
      drawBadge(topic),
      make("b", { dir: "auto" }, topic.name),
      make("span.note.share", {}, `${n}/${docs.length}`),
      topic.keywords && make("span.note.keywords", { dir: "auto" }, topic.keywords),
    );
    if (topic === current) link.setAttribute("aria-current", "page");
    return make("li", {}, link);
  };
  one("nav ul").replaceChildren(...[...topics.values()].map(entry));
}

function show(address, isReturn) {
  view = Object.fromEntries(new URLSearchParams(address));
  const [docs, query] = [filteredDocuments(), view.search?.trim()];
  const [topic, doc] = [
    topics.get(view.topic),
    documents.find(({ name }) => name === view.document),
  ];
  const isOverview = !topic && !doc && !query;
  const drawView = () => {
    if (topic) return drawTopic(docs, topic);
    if (doc) return drawDocument(doc);
    return query ? drawSearch(docs, query) : drawOverview(docs);
  };
  main.replaceChildren(make("div", {}, drawView()));
  drawLegend(docs, topic);
  document.body.classList.toggle("overview", isOverview);
  const place = isOverview ? "" : one("h2", main).textContent;
  for (const element of all(".place")) element.textContent = place;
  document.title = [place, one("h1").textContent].filter(Boolean).join(" · ");
  one("#all").href = `#${addressOf({})}`;
  if (isOverview) one("#all").setAttribute("aria-current", "page");
  else one("#all").removeAttribute("aria-current");
  for (const [name, field] of Object.entries(fields)) field.value = view[name] ?? "";
  if (view.at)
    all(`[data-start="${Number(view.at)}"]:not(.exemplar)`, main)
      .at(-1)
      ?.classList.add("target");
  if (!isReturn) showTarget(isOverview);
}

// Go to what the address points at, and take the keyboard there unless the reader is typing.
function showTarget(isOverview) {
  const target = one(".target", main);
  if (target) return jumpTo(target, target.matches("mark") ? innerHeight / 5 : 0);
  scrollTo(0, 0);
  if (!isOverview && !document.activeElement.matches("input"))
    one("h2", main).focus({ preventScroll: true });
}

const go = followAddress(show);

// Typing makes one entry in the history, not one for each letter.
let typingTimer;
function onTyping(field, parts) {
  field.oninput = () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(
      () => go(addressOf(parts(field.value)), { replace: field.id in view && !view.at }),
      TYPING_PAUSE,
    );
  };
}
onTyping(fields.search, (search) => ({ search }));
onTyping(fields.names, (names) => ({ topic: view.topic, search: view.search, names }));

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  fields.search.focus();
});

// Paper has no buttons, so whatever is folded away is opened for printing.
let unfolded = [];
function setPrinting(isPrinting) {
  const folded = all('.expand[aria-expanded="false"], details:not([open]) > summary');
  for (const control of isPrinting ? folded : unfolded) control.click();
  unfolded = isPrinting ? [...unfolded, ...folded] : [];
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));
