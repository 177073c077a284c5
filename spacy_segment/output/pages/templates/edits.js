// The reader's edits: a layer over the chosen solution, so that they outlast a change of solution.

const UNDO_STEPS = 100;

class Edits {
  // A state has the `solution`'s index, the title or null of each `added` cut, the `cleared`
  // ranges in which no solution may cut, and the reader's `titles` by start.
  #fresh = { solution: data.initial, added: {}, cleared: [], titles: {} };
  #key = `spacy-segment:${data.key}`;
  past = [];
  future = [];
  state = this.#fresh;
  isKept = true;

  constructor(source) {
    this.source = source;
    try {
      Object.assign(this, JSON.parse(localStorage.getItem(this.#key)));
    } catch {
      this.isKept = false; // A notebook's frame has no storage.
    }
  }

  get isFresh() {
    return JSON.stringify(this.state) === JSON.stringify(this.#fresh);
  }

  segments() {
    if (!this.source.length) return [];
    const { solution, added, cleared } = this.state;
    const proposed = new Map(data.solutions[solution].map((segment) => [segment.start, segment]));
    const kept = [...proposed.keys()].filter(
      (s) => !cleared.some(([from, to]) => from <= s && s <= to),
    );
    const starts = [...new Set([0, ...kept, ...Object.keys(added).map(Number)])].sort(
      (a, b) => a - b,
    );
    return starts.map((start, i) =>
      this.#describe(start, starts[i + 1] ?? this.source.length, proposed.get(start)),
    );
  }

  #describe(start, end, proposed) {
    const { added, titles } = this.state;
    // Keywords, exemplar and inner segments hold only for the bounds that they were made for.
    const segment =
      proposed?.end === end
        ? { ...proposed }
        : { start, end, strength: proposed?.strength, page: proposed?.page };
    if (data.times) {
      const [first, last] = [start, end - 1].map((at) => bisect(data.sentences, (s) => s > at) - 1);
      segment.times = [data.times[first][0], data.times[last][1]];
    }
    segment.title =
      titles[start] ??
      proposed?.title ??
      this.source.openingHeading(start, end)?.title ??
      added[start];
    if (!segment.title)
      Object.assign(segment, { title: this.#openingWords(start, end), isUntitled: true });
    return { ...segment, isEdited: start > 0 && start in added };
  }

  #openingWords(start, end) {
    const words = this.source.words(start, Math.min(end, start + 400));
    const opening = Array.from(words).slice(0, 40).join("");
    return opening === words ? words || "Untitled" : `${opening.replace(/[,.;:]?\s+\S*$/, "")}…`;
  }

  choose(solution) {
    this.#change((state) => (state.solution = solution));
  }

  add(start) {
    this.#change((state) => (state.added[start] = null));
  }

  remove({ start }) {
    this.#change((state) => this.#clear(state, start, start));
  }

  move({ start, title, isUntitled }, to) {
    this.#change((state) => {
      if (start in state.titles) state.titles[to] = state.titles[start];
      this.#clear(state, start, to);
      state.added[to] = isUntitled ? null : title;
    });
  }

  // An empty title gives the proposed one back. A named segment keeps its cut in every solution.
  rename({ start, title: old, isUntitled }, title) {
    this.#change((state) => {
      state.added[start] ??= isUntitled || start in state.titles ? null : old;
      if (title) state.titles[start] = title;
      else delete state.titles[start];
    });
  }

  reset() {
    this.#change((state) => Object.assign(state, this.#fresh));
  }

  undo() {
    this.#step(this.past, this.future);
  }

  redo() {
    this.#step(this.future, this.past);
  }

  #clear(state, start, to) {
    delete state.added[start];
    delete state.titles[start];
    state.cleared.push([Math.min(start, to), Math.max(start, to)]);
  }

  #change(edit) {
    const next = structuredClone(this.state);
    edit(next);
    this.future = [next];
    this.redo();
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.state);
    this.state = from.pop();
    this.past = this.past.slice(-UNDO_STEPS);
    try {
      localStorage.setItem(this.#key, JSON.stringify({ state: this.state, past: this.past }));
    } catch {
      this.isKept = false;
    }
  }
}
