// Two versions side by side. Each change has a panel, and what lies between two is folded.

const versions = data.versions.map((version) => new Source(version));
let current = -1;

function drawSides({ sides, edits }) {
  const drawSide = (bounds, i) => {
    const classes = ["removed", "added"][i];
    const marks = edits[i].map(([start, end]) => ({ start, end, classes }));
    const name = make("p.note", ["Old", "New"][i]);
    return make("div.side", bounds && [name, versions[i].draw(...bounds, { marks })]);
  };
  return make("div.sides", sides.map(drawSide));
}

// The text is drawn when it is first unfolded, since most of it never is.
function drawUnchanged(pairs) {
  const ontoggle = () => one(".sides", fold) || fold.append(...pairs.map(drawSides));
  const summary = make("summary.note", count(pairs.length, "unchanged part"));
  const fold = make("details.same", { ontoggle }, summary);
  return fold;
}

function drawChange(pair) {
  const title = make("h2.titles", { dir: "auto" }, pair.title);
  return make(
    `section.panel.segment.${pair.status}${pair.moved ? ".moved" : ""}`,
    { tabindex: -1 },
    make("header", make("span.badge", pair.label), title),
    drawSides(pair),
  );
}

// Runs of neighbours for which `keyFor` gives the same.
function runsOf(items, keyFor) {
  const runs = [];
  for (const item of items) {
    if (runs.length && keyFor(runs.at(-1)[0]) === keyFor(item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}

const isUnchanged = (pair) => pair.status === "same" && !pair.moved;
for (const run of runsOf(data.pairs, isUnchanged)) {
  const panels = isUnchanged(run[0]) ? [drawUnchanged(run)] : run.map(drawChange);
  for (const panel of panels) one("main").append(panel);
}
const titleOf = ({ panel }) => one("h2", panel).textContent;
const changes = all("main section").map((panel, i) => ({ number: i + 1, panel }));
for (const run of runsOf(changes, titleOf)) {
  const entry = make("span.entry", { dir: "auto" }, titleOf(run[0]) || "Untitled");
  const link = make("a", { href: `#${run[0].number}` }, entry, make("span.note", run.length));
  for (const change of run) change.link = link;
  one("nav ul").append(make("li", link));
}

const go = followAddress((address) => {
  current = changes[address - 1] ? address - 1 : -1;
  for (const element of all("[aria-current]")) element.removeAttribute("aria-current");
  const total = count(changes.length, "change");
  one("#place").textContent = current < 0 ? total : `${current + 1} of ${changes.length}`;
  if (current < 0) return;
  const { panel, link } = changes[current];
  panel.ariaCurrent = link.ariaCurrent = "true";
  jumpTo(panel);
});

// From the current change while that is in view, and otherwise from where the reader has scrolled.
function step(by) {
  const box = changes[current]?.panel.getBoundingClientRect();
  const isInView = box && box.bottom > viewTop() && box.top < innerHeight;
  const below = bisect(changes, ({ panel }) => topOf(panel) >= viewTop() - 1);
  const target = changes[isInView ? current + by : below - (by < 0)];
  if (target) go(String(target.number), { replace: true });
}

const [next, previous] = [() => step(1), () => step(-1)];
one("#next").onclick = next;
one("#previous").onclick = previous;
onKeys({ n: next, j: next, p: previous, k: previous });
one("#unfold").onclick = ({ target }) => {
  target.ariaPressed = target.ariaPressed !== "true";
  for (const fold of all("details")) fold.open = target.ariaPressed === "true";
};
