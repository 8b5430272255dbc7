// What the reader has written, solved and answered.
//
// Each item is stored under a key of its own, so two tabs never overwrite each other's work, and
// the key holds the book's path, so neither do two books on one host. An item's name is
// "chapter/exercise/name", holding {code, solved}, or "chapter/question/name", holding {choice}.

const PROGRESS_FORMAT = "qgame-progress";
const PROGRESS_VERSION = 1;
const LARGEST_IMPORT = 2_000_000;

const progress = {
  prefix: `${PROGRESS_FORMAT}:${PROGRESS_VERSION}:${new URL("../..", STATIC).pathname}:`,
  unsaved: new Map(), // what storage had no room for
  listeners: [],

  get isKept() {
    return !qgame.storageIsBlocked && this.unsaved.size === 0;
  },

  get(name) {
    try {
      const item = this.unsaved.get(name) ?? JSON.parse(localStorage.getItem(this.prefix + name));
      return isItem(name, item) ? item : {};
    } catch {
      return {};
    }
  },

  update(name, changes) {
    const item = { ...this.get(name), ...changes };
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(item));
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, item);
    }
    this.announce();
  },

  isDone(name) {
    const item = this.get(name);
    return item.solved === true || "choice" in item;
  },

  /** Call `listener` now, and whenever this tab or another changes anything. */
  watch(listener) {
    this.listeners.push(listener);
    listener();
  },

  announce() {
    for (const listener of this.listeners) listener();
  },

  export() {
    const keys = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index));
    const stored = keys.filter((key) => key.startsWith(this.prefix));
    const names = [...stored.map((key) => key.slice(this.prefix.length)), ...this.unsaved.keys()];
    const readable = names.sort().filter((name) => Object.keys(this.get(name)).length);
    const items = Object.fromEntries(readable.map((name) => [name, this.get(name)]));
    return JSON.stringify({ format: PROGRESS_FORMAT, version: PROGRESS_VERSION, items }, null, 1);
  },

  /** Return the names of the items in which the reader's code here differs from the file's. */
  clashes(items) {
    return Object.keys(items).filter((name) => {
      const [mine, theirs] = [this.get(name).code, items[name].code];
      return mine !== undefined && theirs !== undefined && mine !== theirs;
    });
  },

  import(items, keepMine) {
    for (const [name, item] of Object.entries(items)) {
      const mine = this.get(name);
      const merged = keepMine ? { ...item, ...mine } : { ...mine, ...item };
      this.update(name, mine.solved || item.solved ? { ...merged, solved: true } : merged);
    }
  },
};

addEventListener("storage", () => progress.announce());
addEventListener("pageshow", () => progress.announce()); // a page restored by Back missed those

function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isItem(name, item) {
  if (!isObject(item)) return false;
  const kinds = { exercise: { code: "string", solved: "boolean" }, question: { choice: "number" } };
  const fields = kinds[name.match(/^[^/]+\/(exercise|question)\/[^/]+$/)?.[1]];
  return Boolean(fields) && Object.entries(item).every(([key, value]) => typeof value === fields[key]);
}

/** Return an exported file's items, or throw an error that says what is wrong with it. */
async function readExport(file) {
  if (file.size > LARGEST_IMPORT) throw new Error("It is over 2 MB, too large to be a progress file.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  let saved;
  try {
    saved = JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    throw new Error("It is not JSON, or it is cut short. Choose a file made by Export.");
  }
  if (saved?.format !== PROGRESS_FORMAT || !isObject(saved.items)) {
    throw new Error("It is not a progress file. Choose a file made by Export.");
  }
  if (saved.version !== PROGRESS_VERSION) {
    throw new Error("It comes from another edition of the book. Import it in that edition.");
  }
  const broken = Object.keys(saved.items).find((name) => !isItem(name, saved.items[name]));
  if (broken !== undefined) throw new Error(`Its entry “${broken.slice(0, 80)}” is damaged.`);
  return saved.items;
}

function itemName(kind, name) {
  return `${document.querySelector("qgame-progress")?.dataset.chapter}/${kind}/${name}`;
}
