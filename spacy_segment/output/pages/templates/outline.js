// The outline, which points out the segment that is being read. On a phone it is a drawer.

const outline = one("nav");

function drawOutline(segments) {
  const entries = (items, prefix) =>
    make(
      "ol",
      items.map((segment, i) => {
        const number = `${prefix}${i + 1}`;
        const link = make(
          "a",
          { href: `#segment-${number}`, "data-start": segment.start },
          make("span.badge", number),
          make("span.entry", { dir: "auto" }, segment.title),
          segment.times && make("span.note", formatTime(segment.times[0])),
        );
        return make(
          prefix ? "li" : `li.${colourOf(i)}`,
          link,
          segment.children && entries(segment.children, `${number}.`),
        );
      }),
    );
  one("ol", outline).replaceWith(entries(segments, ""));
  markCurrent();
}

function markCurrent() {
  const shown = all("main section");
  const line = viewTop() + 8;
  const current = shown[Math.max(bisect(shown, (s) => topOf(s) > line) - 1, 0)];
  const link = current && one(`[href="#${current.id}"]`, outline);
  if (!link || link.hasAttribute("aria-current")) return;
  one("[aria-current]", outline)?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "location");
  // The outline holds still under the pointer, or a second click would land on another entry.
  if (!outline.matches(":hover")) revealCurrent();
}

function revealCurrent() {
  const [entry, frame] = [one("[aria-current]", outline), outline].map((e) =>
    e.getBoundingClientRect(),
  );
  if (entry.top < frame.top || entry.bottom > frame.bottom)
    outline.scrollTop += entry.top - frame.top - frame.height / 3;
}

function setDrawer(isOpen) {
  document.body.classList.toggle("drawer", isOpen);
  one("#contents").setAttribute("aria-expanded", isOpen);
  if (isOpen && one("[aria-current]", outline)) revealCurrent();
}

function enterOutline() {
  markCurrent();
  setDrawer(true);
  focusOn(one("[aria-current]", outline));
}

function leaveOutline() {
  const current = outline.contains(document.activeElement) && one("[aria-current]", outline);
  setDrawer(false);
  if (current) focusOn(one(current.getAttribute("href")));
}

function stepInOutline(event) {
  const [links, step] = [all("a", outline), { ArrowUp: -1, ArrowDown: 1 }[event.key]];
  if (!step) return;
  event.preventDefault();
  links[links.indexOf(event.target) + step]?.focus();
}

function showSegment(address, isReturn) {
  setDrawer(false);
  const section = address.startsWith("segment-") && document.getElementById(address);
  if (address && !section) say(`This page has no “#${address}”. The outline lists what it has.`);
  if (section && !isReturn) jumpTo(section);
  else if (isReturn) focusOn(section || one("main section"));
  markCurrent();
}

one("#contents").onclick = () => setDrawer(!document.body.classList.contains("drawer"));
addEventListener("scroll", markCurrent, { passive: true });
addEventListener("keydown", ({ key }) => key === "Escape" && leaveOutline());
outline.onkeydown = stepInOutline;
onKeys({ o: enterOutline });
