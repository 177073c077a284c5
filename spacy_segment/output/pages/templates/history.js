// What a reader has changed, with undo. The browser keeps it, and all tabs of a page share it.

const UNDO_STEPS = 100;
const STORAGE_PREFIX = "spacy-segment:";

class EditHistory {
  #fresh;
  #key = STORAGE_PREFIX + data.key;
  past = [];
  future = [];
  isKept = true;

  // A state is plain JSON. `onOtherTab` is called when another tab may have changed it.
  constructor(fresh, onOtherTab) {
    this.state = this.#fresh = fresh;
    this.#load();
    const follow = () => {
      this.#load();
      onOtherTab();
    };
    addEventListener("storage", ({ key }) => key === this.#key && follow());
    addEventListener("pageshow", ({ persisted }) => persisted && follow());
  }

  get isFresh() {
    return JSON.stringify(this.state) === JSON.stringify(this.#fresh);
  }

  get isUntouched() {
    return this.isFresh && !this.past.length && !this.future.length;
  }

  // `edit` alters a copy of the state. One that amends the last is undone together with it.
  change(edit, { amends = false } = {}) {
    this.#load();
    const next = structuredClone(this.state);
    edit(next);
    if (!amends) this.past = [...this.past, this.state].slice(-UNDO_STEPS);
    [this.state, this.future] = [next, []];
    this.#save();
  }

  reset() {
    this.change((state) => Object.assign(state, this.#fresh));
  }

  undo() {
    this.#step("past", "future");
  }

  redo() {
    this.#step("future", "past");
  }

  // Undo, and leave nothing to redo.
  retract() {
    this.undo();
    this.future = [];
    this.#save();
  }

  #step(from, to) {
    this.#load();
    if (!this[from].length) return;
    this[to].push(this.state);
    this.state = this[from].pop();
    this.#save();
  }

  #load() {
    try {
      // Once a write has failed, the stored state is older than this one.
      const stored = this.isKept && JSON.parse(localStorage.getItem(this.#key));
      if (stored)
        [this.state, this.past, this.future] = [stored.state, stored.past, stored.future ?? []];
    } catch {
      this.isKept = false; // A notebook's frame has no storage.
    }
  }

  #save() {
    const { state, past, future } = this;
    const write = (steps) => {
      try {
        const entry = { state, ...steps, text: data.textKey, time: Date.now() };
        localStorage.setItem(this.#key, JSON.stringify(entry));
        return true;
      } catch {
        return false;
      }
    };
    // Where storage is short, the state matters more than the steps to it.
    this.isKept = write({ past, future }) || write({ past: [] });
  }
}

// What the other pages that were opened in this browser have kept, the latest first.
function otherHistories() {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(STORAGE_PREFIX) && key !== STORAGE_PREFIX + data.key)
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
  } catch {
    return [];
  }
}

// Each of `tools` serves the button with its name. Undo and redo have their usual keys too.
function connectTools(tools) {
  for (const [id, use] of Object.entries(tools)) {
    one(`#${id}`).onclick = ({ currentTarget }) =>
      currentTarget.getAttribute("aria-disabled") === "true" || use();
  }
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || isTyping()) return;
    const tool = { z: event.shiftKey ? tools.redo : tools.undo, y: tools.redo }[keyOf(event)];
    if (!tool) return;
    event.preventDefault();
    tool();
  });
}

// `others` says which further tools can be used.
function showTools({ past, future, isFresh, isKept }, others = {}) {
  one("#unkept").hidden = isKept || isFresh;
  const canDo = { undo: past.length > 0, redo: future.length > 0, reset: !isFresh, ...others };
  // A disabled button would lose the keyboard's focus.
  for (const [id, can] of Object.entries(canDo)) one(`#${id}`).setAttribute("aria-disabled", !can);
}

let statusTimer;
function say(message, { isVisible = true } = {}) {
  const status = one("#status");
  status.textContent = message;
  status.classList.toggle("shown", isVisible);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => status.classList.remove("shown"), 5000);
}

function saveFile(name, text, type) {
  make("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

function jsonLine(record) {
  // JSON allows these raw, but readers that split lines would break the record at them.
  const escape = (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(record).replace(/[\x85\u2028\u2029]/g, escape)}\n`;
}
