// A segment's header and text, with the segments inside it, for both pages.

const formatTimes = (segment) => segment.times?.map(formatTime).join("–");
const formatPages = ({ pages }) =>
  pages && (pages[0] < pages[1] ? `pages ${pages.join("–")}` : `page ${pages[0]}`);

// The small print under a title.
function drawFacts(segment) {
  const label = segment.label !== segment.title && segment.label;
  const facts = listed(formatTimes(segment), formatPages(segment), label, segment.keywords);
  return make("p.note.facts", { dir: "auto" }, facts);
}

function drawStrength({ strength }) {
  if (!isGiven(strength)) return null;
  const gauge = make("span.gauge", { style: `--strength: ${strength}` });
  return make(
    "span.strength.note",
    { title: "How sure the cut before this segment is" },
    gauge,
    strength.toFixed(2),
  );
}

function exemplarMarks({ exemplar }) {
  return exemplar ? [{ start: exemplar[0], end: exemplar[1], classes: "exemplar" }] : [];
}

function drawHeading(segment, badge, aside) {
  const titles = make("div.titles", make("h3", { dir: "auto" }, segment.title), drawFacts(segment));
  return make("header", isGiven(badge) && make("span.badge", badge), titles, aside);
}

// `number` is the segment's place in the outline, such as "2.1", if the page has one.
function drawBody(source, segment, { number, marks = [] } = {}) {
  const { start, end, title, children } = segment;
  if (!children)
    return source.draw(start, end, { title, marks: [...exemplarMarks(segment), ...marks] });
  return children.map((child, i) => {
    const inner = number && `${number}.${i + 1}`;
    const header = drawHeading(child, inner, drawStrength(child));
    const body = drawBody(source, child, { number: inner, marks });
    return make("section.part", { id: inner && `segment-${inner}`, tabindex: -1 }, header, body);
  });
}
