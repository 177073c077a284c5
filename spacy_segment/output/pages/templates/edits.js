// The reader's edits: a layer over the chosen solution, so that they outlast a change of solution.

// The number of the sentence that holds an offset.
const sentenceAt = (offset) => bisect(data.sentences, (start) => start > offset) - 1;

// A state has the `solution`'s index, the title or null of each `added` cut, the `cleared` ranges
// in which no solution may cut, and the reader's `titles` by start.
class Edits extends EditHistory {
  constructor(source, onOtherTab) {
    super({ solution: data.initial, added: {}, cleared: [], titles: {} }, onOtherTab);
    this.source = source;
  }

  segments(state = this.state) {
    if (!this.source.length) return [];
    const { solution, added, cleared } = state;
    const proposed = new Map(data.solutions[solution].map((segment) => [segment.start, segment]));
    const kept = [...proposed.keys()].filter(
      (s) => !cleared.some(([from, to]) => from <= s && s <= to),
    );
    const starts = [...new Set([0, ...kept, ...Object.keys(added).map(Number)])].sort(ascending);
    return starts.map((start, i) =>
      this.#describe(state, start, starts[i + 1] ?? this.source.length, proposed.get(start)),
    );
  }

  #describe({ added, titles }, start, end, proposed) {
    // Keywords and exemplar hold only for the bounds that they were made for.
    const { strength, isGiven } = proposed ?? {};
    const segment = proposed?.end === end ? { ...proposed } : { strength, isGiven };
    Object.assign(segment, extentOf(start, end));
    segment.children ??= partsIn(data.solutions[data.initial], start, end);
    segment.title =
      titles[start] ??
      proposed?.title ??
      this.source.openingHeading(start, end)?.title ??
      added[start];
    if (!segment.title)
      Object.assign(segment, { title: this.#openingWords(start, end), isUntitled: true });
    return { ...segment, isEdited: start > 0 && (start in added || isGiven) };
  }

  #openingWords(start, end) {
    const words = this.source.words(start, Math.min(end, start + 400));
    const opening = Array.from(words).slice(0, 40).join("");
    return opening === words ? words || "Untitled" : `${opening.replace(/[,.;:]?\s+\S*$/, "")}…`;
  }

  choose(solution) {
    this.change((state) => (state.solution = solution));
  }

  add(start) {
    this.change((state) => (state.added[start] = null));
  }

  remove({ start }) {
    this.change((state) => this.#clear(state, start, start));
  }

  move({ start, title, isUntitled, isGiven }, to) {
    this.change((state) => {
      if (start in state.titles || isGiven) state.titles[to] = title;
      this.#clear(state, start, to);
      state.added[to] = isUntitled ? null : title;
    });
  }

  // An empty title gives the proposed one back. A named segment keeps its cut in every solution.
  rename({ start, title: old, isUntitled }, title, options) {
    this.change((state) => {
      state.added[start] ??= isUntitled || start in state.titles ? null : old;
      if (title) state.titles[start] = title;
      else delete state.titles[start];
    }, options);
  }

  #clear(state, start, to) {
    delete state.added[start];
    delete state.titles[start];
    state.cleared.push([Math.min(start, to), Math.max(start, to)]);
  }

  // The edits that were made in another page of this text, as a state of this one, if they would
  // change it. A page that did not name its text is known by cutting where its sentences start.
  inherited() {
    if (!this.source.length || !this.isUntouched) return undefined;
    const snap = (offset) => data.sentences[sentenceAt(Number(offset))];
    const fits = ({ text, state: { added, cleared = [] } }) => {
      if (!added || text) return added && text === data.textKey;
      const cuts = [...Object.keys(added).map(Number), ...cleared.flat()].filter(Boolean);
      return 2 * cuts.filter((cut) => snap(cut) === cut).length > cuts.length;
    };
    const other = otherHistories().find(fits)?.state;
    if (!other) return undefined;
    const snapped = (byStart) =>
      Object.fromEntries(Object.entries(byStart).map(([start, title]) => [snap(start), title]));
    const [added, titles] = [other.added, other.titles].map(snapped);
    const state = { solution: data.initial, added, cleared: other.cleared, titles };
    const outline = (s) => JSON.stringify(this.segments(s).map((s) => [s.start, s.title]));
    return outline(state) === outline(this.state) ? undefined : state;
  }
}

// The times and pages of a stretch of whole sentences, where the document has them.
function extentOf(start, end) {
  const range = (each) => each && [each[sentenceAt(start)][0], each[sentenceAt(end - 1)][1]];
  return { start, end, times: range(data.times), pages: range(data.pages) };
}

// The inner cuts of `wholes` stay where they are, whatever happens to the outer ones. Gives the
// parts into which they divide a stretch, each named after the one that held its middle.
function partsIn(wholes, start, end) {
  const around = wholes.filter((whole) => whole.start < end && whole.end > start);
  const cuts = around.flatMap(({ children = [] }) => children.slice(1).map((part) => part.start));
  const starts = [start, ...cuts.filter((cut) => start < cut && cut < end)];
  if (starts.length < 2) return undefined;
  const parts = around.flatMap((whole) => whole.children ?? [whole]);
  return starts.map((from, i) => {
    const to = starts[i + 1] ?? end;
    const old = parts.find((part) => part.end > (from + to) / 2);
    if (old.start === from && old.end === to) return old;
    return { ...extentOf(from, to), title: old.title, children: partsIn(parts, from, to) };
  });
}
