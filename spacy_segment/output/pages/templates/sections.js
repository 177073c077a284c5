// The text in its segments, each under a header with the controls for its cut and its title.

// A section lasts as long as its cut, and only what has changed in it is drawn again. So the
// keyboard keeps its place, and a book answers at once.
const sections = new Map();
const drawnFrom = new WeakMap();

function drawSections() {
  const starts = new Set(segments.map(({ start }) => start));
  for (const [start, section] of sections) {
    if (starts.has(start)) continue;
    sections.delete(start);
    section.remove();
  }
  let next = null;
  for (const [i, segment] of [...segments.entries()].reverse()) {
    const { start } = segment;
    if (!sections.has(start))
      sections.set(start, one("#segments").insertBefore(drawSection(start), next));
    fillSection((next = sections.get(start)), segment, i + 1);
  }
}

function drawSection(start) {
  const title = make("button.title", { title: "Rename", onclick: () => editTitle(start) });
  const header = make(
    "header",
    make("span.badge"),
    make("div.titles", make("h2", title), make("p.facts")),
    make("span.origin"),
    start > 0 && drawCutControls(start),
  );
  const body = make("div.body", {
    tabindex: 0,
    role: "group",
    "aria-label": "Text. The left and right arrows choose a sentence, and Enter cuts before it.",
    onkeydown: onTextKey,
  });
  return make("section", { "data-start": start, tabindex: -1 }, header, body);
}

function fillSection(section, segment, number) {
  section.id = `segment-${number}`;
  section.className = `segment panel ${colourOf(number - 1)}`;
  one(".badge", section).textContent = number;
  const key = JSON.stringify([segment, segment.children && number]);
  if (drawnFrom.get(section) === key) return;
  drawnFrom.set(section, key);
  const title = one("button.title", section);
  title.textContent = segment.title;
  title.classList.toggle("untitled", Boolean(segment.isUntitled));
  one("h2", section).dir = directionOf(segment.title);
  one(".facts", section).replaceWith(drawFacts(segment));
  const origin = segment.isEdited ? make("span.note.strength", "your cut") : drawStrength(segment);
  one(".origin", section).replaceChildren(origin ?? "");
  one(".body", section).replaceChildren(...[drawBody(source, segment, { number })].flat());
}

function drawCutControls(start) {
  const button = (name, sign, title, onclick) =>
    make(`button.${name}`, { title, "aria-label": title, onclick }, sign);
  const onpointerdown = (event) => dragCut(event, start);
  return make(
    "span.controls",
    make("span.grip", { title: "Drag the cut onto a sentence", onpointerdown }, "⠿"),
    button("earlier", "↑", "Start one sentence earlier", () => nudgeCut(start, -1, ".earlier")),
    button("later", "↓", "Start one sentence later", () => nudgeCut(start, 1, ".later")),
    button("join", "✕", "Remove the cut: join with the segment before", () => removeCut(start)),
  );
}

// Closes the field of the title that is being typed, if there is one.
let endTyping = () => {};

// Every keystroke is an edit, so nothing is lost however the typing ends.
function editTitle(start) {
  endTyping();
  const [segment, button] = [segmentAt(start), one("button.title", sections.get(start))];
  const input = make("input.title", { value: segment.title, "aria-label": "Title", dir: "auto" });
  let isChanged = false;
  const rename = (title) => {
    if (title !== segment.title) edits.rename(segment, title, { amends: isChanged });
    else if (isChanged) edits.retract();
    isChanged = title !== segment.title;
    refresh();
  };
  endTyping = () => {
    [input.onblur, endTyping] = [null, () => {}];
    input.remove();
    button.hidden = false;
  };
  input.oninput = () => rename(input.value.replace(/\s+/g, " ").trim());
  // While another window is in front, the field keeps the focus and stays open.
  input.onblur = () => document.activeElement === input || endTyping();
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") rename(segment.title);
    endTyping();
    focusOn(button);
  };
  button.after(input);
  button.hidden = true;
  input.focus();
  input.select();
}
