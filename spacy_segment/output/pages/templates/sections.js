// The text in its segments, each under a header with the controls for its cut and its title.

const sectionAt = (start) => one(`section.segment[data-start="${start}"]`);

// Sections are drawn again only if they have changed, so that a book answers at once.
let drawnSections = new Map();

function drawSections() {
  const sections = new Map();
  segments.forEach((segment, i) => {
    const key = JSON.stringify([segment, segment.children && i]);
    const section = drawnSections.get(key) ?? drawSection(segment, i + 1);
    section.id = `segment-${i + 1}`;
    section.className = `segment panel ${colourOf(i)}`;
    one(".badge", section).textContent = i + 1;
    sections.set(key, section);
  });
  for (const [key, section] of drawnSections) if (!sections.has(key)) section.remove();
  let next = null;
  for (const section of [...sections.values()].reverse()) {
    if (!section.isConnected) one("#segments").insertBefore(section, next);
    next = section;
  }
  drawnSections = sections;
}

function drawSection(segment, number) {
  const title = make(
    segment.isUntitled ? "button.title.untitled" : "button.title",
    { title: "Rename", onclick: () => editTitle(segment) },
    segment.title,
  );
  const header = make(
    "header",
    {},
    make("span.badge"),
    make("div.titles", {}, make("h2", { dir: "auto" }, title), drawFacts(segment)),
    segment.isEdited ? make("span.note.strength", {}, "your cut") : drawStrength(segment),
    segment.start > 0 && drawCutControls(segment),
  );
  const body = make(
    "div.body",
    {
      tabindex: 0,
      role: "group",
      "aria-label": "Text. The left and right arrows choose a sentence, and Enter cuts before it.",
      onkeydown: onTextKey,
    },
    drawBody(source, segment, { number }),
  );
  return make("section", { "data-start": segment.start, tabindex: -1 }, header, body);
}

function drawCutControls(segment) {
  const button = (name, sign, title, onclick) =>
    make(`button.${name}`, { title, "aria-label": title, onclick }, sign);
  return make(
    "span.controls",
    {},
    make(
      "span.grip",
      { title: "Drag the cut onto a sentence", onpointerdown: (event) => dragCut(event, segment) },
      "⠿",
    ),
    button("earlier", "↑", "Start one sentence earlier", () => nudgeCut(segment, -1, ".earlier")),
    button("later", "↓", "Start one sentence later", () => nudgeCut(segment, 1, ".later")),
    button("join", "✕", "Remove the cut: join with the segment before", () => removeCut(segment)),
  );
}

function editTitle(segment) {
  const button = one(".title", sectionAt(segment.start));
  const input = make("input.title", { value: segment.title, "aria-label": "Title", dir: "auto" });
  const finish = (isAccepted) => {
    input.onblur = null;
    input.replaceWith(button);
    const title = input.value.replace(/\s+/g, " ").trim();
    if (!isAccepted || title === segment.title) return;
    button.textContent = title || segment.title;
    renameSegment(segment, title);
  };
  input.onblur = () => finish(true);
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    finish(event.key === "Enter");
    one(".title", sectionAt(segment.start)).focus({ preventScroll: true });
  };
  button.replaceWith(input);
  input.focus();
  input.select();
}
