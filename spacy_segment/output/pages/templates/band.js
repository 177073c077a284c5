// The segments' triangles and ruler, over the similarities that band.py has drawn.

const band = one(".band");
const layout = band && JSON.parse(band.dataset.layout);

function drawBand(segments) {
  if (!band) return;
  const { unitStarts, pool, depth } = layout;
  const x = (offset) => bisect(unitStarts, (start) => start >= offset) / pool;
  const svg = (tag, attributes, ...children) => {
    const element = document.createElementNS(one("svg", band).namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const path = ({ start, end }) => {
    const [left, right] = [x(start), x(end)];
    return `M${left} ${depth}L${(left + right) / 2} ${depth + left - right}L${right} ${depth}`;
  };
  const outlines = (segment) => [
    svg("path", { d: path(segment) }),
    ...(segment.children ?? []).flatMap(outlines),
  ];
  const triangles = (segment, i) =>
    svg(
      "g",
      { class: `triangles ${colourOf(i)}` },
      svg("path", { class: "tint", d: path(segment) }),
      ...outlines(segment),
    );
  one(".segments", band).replaceChildren(...segments.map(triangles));

  // The outline holds the same links, so the keyboard skips these.
  const link = ({ start, end, title }, i) =>
    make(
      `a.${colourOf(i)}`,
      { href: `#segment-${i + 1}`, tabindex: -1, title, style: `flex-grow: ${x(end) - x(start)}` },
      make("span", i + 1),
    );
  one(".ruler").replaceChildren(...segments.map(link));
}
