// Draws any stretch of a document with its structure. Offsets count code points, as Python does.

const RUN_TAGS = {
  strong: "strong",
  em: "em",
  s: "s",
  code: "code",
  link: "span.link",
  quiet: "span.quiet",
};
const BLOCK_TAGS = {
  paragraph: "p",
  gap: "p.gap",
  list_item: "li",
  code: "pre",
  quote: "blockquote",
};

// One UTF-16 unit for each code point, so that positions in the result are offsets.
const narrow = (text) => text.replace(/[\ud800-\udbff](?=[\udc00-\udfff])/g, "");

class Source {
  // Each of `sentences`, a list of starts, is drawn as an element that a reader can choose.
  constructor({ text, lang, blocks, sentences = [] }) {
    this.narrow = narrow(text);
    this.length = this.narrow.length;
    this.characters = this.length < text.length ? Array.from(text) : text;
    this.lang = lang;
    this.blocks = blocks;
    this.sentences = sentences;
  }

  slice(start, end) {
    const part = this.characters.slice(start, end);
    return Array.isArray(part) ? part.join("") : part;
  }

  blocksIn(start, end) {
    const first = bisect(this.blocks, (block) => block.end > start);
    const last = bisect(this.blocks, (block) => block.start >= end);
    return this.blocks.slice(first, last);
  }

  // The words of a stretch as they are shown, on one line.
  words(start, end) {
    const parts = all("p, li, pre, th, td, blockquote, .heading", this.draw(start, end));
    for (const part of parts) one(".speaker", part)?.remove();
    return parts
      .map((part) => part.textContent)
      .join(" ")
      .replace(/\s+/g, " ")
      .trim();
  }

  // The heading with which a stretch opens, if it does.
  openingHeading(start, end) {
    const block = this.blocksIn(start, end).find(({ kind }) => kind !== "gap");
    return block?.kind === "heading" ? { block, title: this.words(block.start, block.end) } : null;
  }

  // A mark is {start, end, classes, label}. A heading that only repeats `title` is left out.
  draw(start, end, { marks = [], title = null } = {}) {
    const drawn = make("div.text", { lang: this.lang });
    const heading = title && this.openingHeading(start, end);
    const begun = new Set();
    let speaker;
    for (const block of this.blocksIn(start, end)) {
      if (block === heading?.block && heading.title === title) continue;
      const own = marks.filter((mark) => mark.start < block.end && mark.end > block.start);
      const inline = (from, to) =>
        this.#inline(block, Math.max(from, start), Math.min(to, end), own, begun);
      const element = block.rows ? drawTable(block, start, end, inline) : drawBlock(block, inline);
      if (block.speaker && block.speaker !== speaker) {
        element.prepend(make("b.speaker", { dir: "auto" }, block.speaker), " ");
      } else if (!element.textContent.trim()) continue;
      speaker = block.speaker;
      if (block.kind !== "list_item") drawn.append(element);
      else if (drawn.lastChild?.matches("ul")) drawn.lastChild.append(element);
      else drawn.append(make("ul", element));
    }
    return drawn;
  }

  #inline(block, start, end, marks, begun) {
    const pieces = (from, to) => this.#pieces(block.runs ?? [], from, to, marks, begun);
    if (!this.sentences.length) return pieces(start, end);
    const elements = [];
    for (let i = bisect(this.sentences, (s) => s > start) - 1; this.sentences[i] < end; i++) {
      const inside = pieces(
        Math.max(this.sentences[i], start),
        Math.min(this.sentences[i + 1] ?? end, end),
      );
      if (inside.length)
        elements.push(make("span.sentence", { "data-start": this.sentences[i] }, inside));
    }
    return elements;
  }

  // The text between every two edges of runs and marks, inside an element for each that covers it.
  #pieces(allRuns, start, end, allMarks, begun) {
    const runs = allRuns.filter(([from, to]) => from < end && to > start);
    const marks = allMarks.filter((mark) => mark.start < end && mark.end > start);
    const inner = [...runs.map((run) => run.slice(0, 2)), ...marks.map((m) => [m.start, m.end])];
    const inside = inner.flat().filter((edge) => start < edge && edge < end);
    const edges = [...new Set([start, ...inside])].sort(ascending);
    return edges.flatMap((edge, i) => {
      const styles = runs.filter(([from, to]) => from <= edge && edge < to).map((run) => run[2]);
      if (edge >= end || styles.includes("hidden")) return [];
      let piece = this.slice(edge, edges[i + 1] ?? end).replace(/\r\n?|[\f\v\x85]/g, "\n");
      for (const style of styles) piece = make(RUN_TAGS[style], piece);
      for (const mark of marks.filter((m) => m.start <= edge && edge < m.end).reverse()) {
        const first = begun.has(mark)
          ? {}
          : { "data-start": mark.start, "data-label": mark.label, tabindex: -1 };
        piece = make(`mark.${mark.classes}`, first, piece);
        begun.add(mark);
      }
      return [piece];
    });
  }
}

function drawBlock({ kind, start, end, depth, marker }, inline) {
  const tag = kind === "heading" ? `h${Math.min(depth + 2, 6)}.heading` : BLOCK_TAGS[kind];
  const item = kind === "list_item" && { "data-marker": marker ?? "•", style: `--depth: ${depth}` };
  return make(tag, { dir: kind === "code" ? "ltr" : "auto", ...item }, inline(start, end));
}

function drawTable({ rows }, start, end, inline) {
  const drawCells = (row) =>
    row.map((cell) => make(row === rows[0] ? "th" : "td", { dir: "auto" }, inline(...cell)));
  const inside = rows.filter((row) => row[0]?.[0] < end && row.at(-1)[1] > start);
  const drawn = inside.map((row) => make("tr", drawCells(row)));
  return make("div.table", { dir: "auto" }, make("table", drawn));
}
