// One recording at a time, and then an end. The page knows each recording only by a token.
"use strict";

const $ = (selector) => document.querySelector(selector);
const questions = [...document.querySelectorAll("fieldset")];
const sound = $("audio");
const END = SAMPLE.items.length;
let rater;
let position;
let question = 0;
// The audio that was last asked for. Nothing plays, and no mark is taken, until it is `ready`.
let wanted = {};

const tell = (problem) => ($("#problem").textContent = problem);
const isDone = (token) => Object.keys(rater.marks(token)).length === questions.length;

function show() {
  const marks = rater.marks(SAMPLE.items[position]);
  const left = SAMPLE.items.flatMap((token, k) => (isDone(token) ? [] : [k]));
  $("#progress").textContent = `${END - left.length} of ${END} rated`;
  $("#position").textContent = `Recording ${Math.min(position + 1, END)} of ${END}${wanted.loading ? ", loading" : ""}`;
  $("#previous").disabled = position === 0;
  $("#recording").hidden = position === END;
  questions.forEach((field, k) => {
    field.disabled = !wanted.ready;
    field.classList.toggle("current", k === question);
    for (const button of field.querySelectorAll("button")) button.setAttribute("aria-pressed", marks[field.name] === Number(button.textContent));
  });
  showWhatIsLeft(left);
  if (unkept.size) tell("This browser will not keep your ratings. Save the file before you close the page.");
}

function showWhatIsLeft(left) {
  const furthest = Math.max(position, SAMPLE.items.findLastIndex(isDone));
  const skipped = left.filter((k) => k < furthest && k !== position);
  $("#skipped").hidden = !skipped.length;
  $("#skipped span").replaceChildren(...skipped.map((k) => Object.assign(document.createElement("button"), { type: "button", textContent: k + 1, onclick: () => go(k) })));
  $("#end").hidden = position !== END;
  $("#end h2").textContent = left.length ? `That was the last. ${left.length} left to finish` : "You have finished. Thank you";
  $("#end p").textContent = `${left.length ? "They are listed below. " : ""}Save the file (S) and send it back.`;
}

function go(to) {
  rater.position = position = Math.max(Math.min(to, END), 0);
  question = Math.max(questions.findIndex((field) => !rater.marks(SAMPLE.items[position])[field.name]), 0);
  tell("");
  load(SAMPLE.items[position]);
  show();
}

async function load(token) {
  const own = (wanted = { loading: Boolean(token), typed: [] });
  URL.revokeObjectURL(sound.src);
  sound.removeAttribute("src");
  sound.load();
  if (!token) return;
  try {
    const source = await playable(`audio/${token}.flac`);
    if (own === wanted) sound.src = source;
  } catch {
    if (own === wanted) fail();
  }
}

// From a server that sends no ranges, only a copy can be played again from the middle.
async function playable(address) {
  if (location.protocol === "file:") return address;
  const reply = await fetch(address);
  if (!reply.ok) throw new Error(reply.statusText);
  return URL.createObjectURL(await reply.blob());
}

function fail() {
  wanted = {};
  tell("This recording cannot be played, so it cannot be rated. Unpack the whole folder and reload the page, or go on to the next.");
  show();
}

function play() {
  // A pause before playback has begun rejects the promise.
  if (wanted.ready) sound.play().catch(() => {});
  else wanted.play = true;
}

function rate(index, mark) {
  if (!wanted.ready) return;
  rater.mark(SAMPLE.items[position], questions[index].name, mark);
  question = Math.min(index + 1, questions.length - 1);
  show();
}

// A digit that comes while the recording loads waits for it, and so does each key after that digit.
function press(key) {
  const isMark = !Object.hasOwn(KEYS, key);
  if (wanted.loading && (isMark || wanted.typed.length)) wanted.typed.push(key);
  else if (isMark) rate(question, Number(key));
  else KEYS[key]();
}

function moveDown(steps) {
  question = Math.max(Math.min(question + steps, questions.length - 1), 0);
  show();
}

// This tab keeps its person. A new tab begins with the one who was last chosen.
function become(other) {
  rater = other;
  write(rater.id, "current");
  history.replaceState({ rater: rater.id }, "");
  $("#rater").value = rater.name;
  showOthers();
  go(rater.position);
  if (!rater.name) $("#rater").focus();
}

function showOthers() {
  const others = Rater.all().filter((other) => other.id !== rater.id && other.count);
  const button = (other) => Object.assign(document.createElement("button"), { type: "button", textContent: `Go on as ${other.name || "the rater with no name"}`, onclick: () => become(other) });
  $("#others").replaceChildren(...others.map(button));
}

function save() {
  if (!rater.name) {
    tell("Give your name first, so that your ratings can be told from the others'.");
    return $("#rater").focus();
  }
  if (!rater.count) return tell(`${rater.name} has no ratings to save.`);
  const content = { gametime_ratings: 1, rater: rater.name, rater_id: rater.id, saved: new Date().toISOString(), ratings: rater.ratings };
  const href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 1), "\n"], { type: "application/json" }));
  const download = `ratings-${rater.name.replace(/[^\p{L}\p{N}]+/gu, "-")}-${rater.id.replace(/\W/g, "").slice(0, 6)}-${SAMPLE.id}.json`;
  Object.assign(document.createElement("a"), { href, download }).click();
  tell("");
}

const KEYS = {
  " ": () => (sound.paused ? play() : sound.pause()),
  r: () => play((sound.currentTime = 0)),
  s: save,
  enter: () => go(position + 1),
  arrowright: () => go(position + 1),
  arrowleft: () => go(position - 1),
  arrowdown: () => moveDown(1),
  arrowup: () => moveDown(-1),
};

function onKey(event) {
  const key = event.key.toLowerCase();
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input")) {
    if (!["enter", "escape", "tab"].includes(key) || event.shiftKey) return;
    $("section:not([hidden])").focus({ preventScroll: true });
  } else if (event.target.matches("button:focus-visible") && (key === " " || key === "enter")) return;
  else if (/^[1-5]$/.test(key) || Object.hasOwn(KEYS, key)) press(key);
  else return;
  event.preventDefault();
}

addEventListener("keydown", onKey);
// After a click, Space and Enter go on meaning what the page says.
addEventListener("click", (event) => event.detail && document.activeElement.matches("button") && document.activeElement.blur());
addEventListener("storage", () => {
  if (document.activeElement !== $("#rater")) $("#rater").value = rater.name;
  showOthers();
  show();
});
questions.forEach((field, index) => {
  for (const button of field.querySelectorAll("button")) button.addEventListener("click", () => rate(index, Number(button.textContent)));
});
$("#rater").addEventListener("input", (event) => (rater.name = event.target.value.trim()));
$("#another").addEventListener("click", () => become(new Rater()));
for (const id of ["#previous", "#back"]) $(id).addEventListener("click", KEYS.arrowleft);
$("#next").addEventListener("click", KEYS.arrowright);
$("#save").addEventListener("click", save);
sound.addEventListener("focus", () => sound.blur());
sound.addEventListener("error", fail);
sound.addEventListener("loadeddata", () => {
  Object.assign(wanted, { ready: true, loading: false });
  if (wanted.play) play();
  wanted.typed.splice(0).forEach(press);
  show();
});
takeOverEarlierWork();
become(new Rater(history.state?.rater ?? read("current") ?? undefined));
