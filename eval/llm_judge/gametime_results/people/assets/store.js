// The raters' work in this browser. Each name and each mark has a key of its own, so two tabs never write over each other.
"use strict";

const PREFIX = `gametime-rating-${SAMPLE.id}`;
// What the browser would not keep.
const unkept = new Map();

function read(...path) {
  const key = [PREFIX, ...path].join("/");
  try {
    return unkept.get(key) ?? localStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(value, ...path) {
  const key = [PREFIX, ...path].join("/");
  try {
    localStorage.setItem(key, value);
    unkept.delete(key);
  } catch {
    unkept.set(key, String(value));
  }
}

class Rater {
  constructor(id = Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("")) {
    this.id = id;
  }

  static all() {
    const keys = new Set(unkept.keys());
    try {
      for (const key of Object.keys(localStorage)) keys.add(key);
    } catch {
      // There is only what is in memory.
    }
    const start = `${PREFIX}/position/`;
    return [...keys].filter((key) => key.startsWith(start)).map((key) => new Rater(key.slice(start.length)));
  }

  get name() {
    return read("name", this.id) ?? "";
  }

  set name(name) {
    write(name, "name", this.id);
  }

  get position() {
    return Number(read("position", this.id));
  }

  set position(position) {
    write(position, "position", this.id);
  }

  marks(token) {
    const given = CRITERIA.map((criterion) => [criterion, Number(read("mark", this.id, token, criterion))]);
    return Object.fromEntries(given.filter(([, mark]) => mark));
  }

  mark(token, criterion, mark) {
    write(mark, "mark", this.id, token, criterion);
  }

  get ratings() {
    return Object.fromEntries(SAMPLE.items.map((token) => [token, this.marks(token)]).filter(([, marks]) => Object.keys(marks).length));
  }

  get count() {
    return Object.keys(this.ratings).length;
  }
}

const CRITERIA = [...document.querySelectorAll("fieldset")].map((field) => field.name);

// Earlier releases kept all work under one key. Their files name no id, so there the name is the id.
function takeOverEarlierWork() {
  if (read("current") || !read()) return;
  const earlier = JSON.parse(read());
  for (const { rater: name, at, ratings } of earlier.work) {
    const rater = Object.assign(new Rater(name || undefined), { name, position: at });
    for (const [token, marks] of Object.entries(ratings)) {
      for (const [criterion, mark] of Object.entries(marks)) rater.mark(token, criterion, mark);
    }
    if (name === earlier.rater) write(rater.id, "current");
  }
}
