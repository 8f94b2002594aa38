// The report's views. The address after "#" holds the whole state, so every view has a link.
// Users' text goes in through textContent only.
"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const CELLS = JSON.parse($("#index").textContent);
const PAGE_SIZE = 200;
const FILTERS = {
  failed: (item) => item.score !== null && item.score < 4,
  passed: (item) => item.score >= 4,
  silent: (item) => item.user.length > 0 && item.agent.length === 0,
  warned: (item) => item.warnings.length > 0,
  unscored: (item) => item.score === null,
};
const loaded = new Map();
const arrivals = new Map();
let players = [];
let shown = PAGE_SIZE;

function add(parent, name, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(name), { textContent: text, className }));
}

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const link = (changes) => "#" + new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value));
const said = (words) => words.map((word) => word[0]).join(" ");
const verdictOf = (item) => (item.score === null ? [item.status, item.reason].filter(Boolean).join(": ") : item.reason);

// A page opened from disk may load scripts but not fetch files, so each cell's items come as a script.
function receiveCell(number, items) {
  arrivals.get(number)(items.sort((a, b) => (a.score ?? 9) - (b.score ?? 9)));
}

function loadCell({ model, category, family }) {
  const number = CELLS.findIndex((cell) => cell[0] === model && cell[1] === category && cell[2] === family);
  if (number < 0) return Promise.reject(new Error("This report has no such model or family."));
  if (!loaded.has(number)) {
    loaded.set(number, new Promise((resolve, reject) => {
      arrivals.set(number, resolve);
      const script = add(document.head, "script");
      script.onerror = () => reject(new Error("The items are missing. Copy the report's whole folder, not only index.html."));
      script.src = `items/cell-${number}.js`;
    }));
  }
  return loaded.get(number);
}

function filtered(items, { q = "", task, show }) {
  const terms = q.toLowerCase().split(/\s+/);
  return items.filter((item) => {
    item.text ??= [item.id, verdictOf(item), said(item.user), said(item.agent)].join(" ").toLowerCase();
    const kept = !Object.hasOwn(FILTERS, show) || FILTERS[show](item);
    return kept && (!task || item.task === task) && terms.every((term) => item.text.includes(term));
  });
}

function paintScore(node, score) {
  node.textContent = score ?? "-";
  node.className = score === null ? "score" : `score heat-${Math.round((score - 1) * 2)}`;
}

function fillOptions(select, first, values, chosen = "") {
  select.replaceChildren(new Option(first, ""), ...values.map((value) => new Option(value, value)));
  select.value = chosen;
}

function showView(id) {
  for (const player of players) player.stop();
  players = [];
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
}

function showList(items, at) {
  const matching = filtered(items, at);
  showView("list");
  $("#list h1").textContent = `${at.model}: ${at.family}`;
  if ($("#search").value !== (at.q ?? "")) $("#search").value = at.q ?? "";
  $("#show").value = at.show ?? "";
  fillOptions($("#task"), "All sub-tasks", [...new Set(items.map((item) => item.task))].sort(), at.task);
  $("#count").textContent = `${matching.length} of ${items.length}, worst first`;
  $("#items").replaceChildren();
  for (const item of matching.slice(0, shown)) {
    const row = add(add($("#items"), "li"), "a");
    row.href = link({ item: item.key });
    paintScore(add(row, "span"), item.score);
    const text = add(row, "span", verdictOf(item));
    add(text, "small", [item.id, said(item.user).slice(0, 160)].filter(Boolean).join(" \u00b7 "));
  }
  $("#more").hidden = matching.length <= shown;
}

function showItem(items, others, at) {
  const item = items.find((each) => each.key === at.item);
  if (!item) throw new Error("This report has no such item.");
  const matching = filtered(items, at);
  const position = matching.indexOf(item);
  showView("item");
  $("#item h1").textContent = item.id;
  $("#prompt").textContent = item.user.length ? `\u201c${said(item.user)}\u201d` : "";
  $("#position").textContent = position < 0 ? "" : `${position + 1} of ${matching.length}`;
  for (const [id, neighbour] of [["#previous", matching[position - 1]], ["#next", matching[position + 1]]]) {
    if (neighbour) $(id).href = link({ item: neighbour.key });
    else $(id).removeAttribute("href");
  }
  const models = [...new Set(CELLS.map((cell) => cell[0]))].filter((model) => model !== at.model);
  fillOptions($("#versus"), "no other model", models, at.versus);
  $("#versus").parentNode.hidden = !models.length;
  const takes = [[at.model, item], [at.versus, others.find((each) => each.key === at.item)]].filter((take) => take[1]);
  const extent = Math.max(...takes.map((take) => extentOf(take[1])));
  $("#takes").replaceChildren();
  players = takes.map(([model, take]) => showTake(model, take, extent));
}

function showTake(model, item, extent) {
  const card = $("#takes").appendChild($("#take").content.firstElementChild.cloneNode(true));
  paintScore($(".score", card), item.score);
  $("h2", card).textContent = model;
  $(".verdict", card).textContent = verdictOf(item);
  for (const warning of item.warnings) add($(".warnings", card), "p", warning, "notice");
  for (const [name, score, reason] of item.ratings) {
    add($(".ratings", card), "dt", name);
    const value = add($(".ratings", card), "dd");
    add(value, "b", `${score ?? "-"} `);
    value.append(reason);
  }
  for (const [name, seconds] of item.measurements) {
    add($(".measurements", card), "dt", name);
    add($(".measurements", card), "dd", `${seconds.toFixed(2)} s`);
  }
  $(".said-agent", card).textContent = said(item.agent) || "(no words)";
  return makePlayer(card, item, extent);
}

// One element for a stereo file, two for an input/output pair; the longest keeps the time.
function makePlayer(card, item, extent) {
  const [button, clock] = [$(".play", card), $(".clock", card)];
  const sounds = item.audio.map((src) => Object.assign(add(card, "audio"), { src }));
  const leader = () => sounds.reduce((a, b) => (b.duration > a.duration ? b : a));
  const unavailable = (why) => {
    button.disabled = true;
    clock.textContent = why;
  };
  let movePlayhead;
  const update = () => {
    movePlayhead(leader().currentTime);
    clock.textContent = `${leader().currentTime.toFixed(1)} / ${item.duration.toFixed(1)} s`;
    button.textContent = leader().paused ? "Play" : "Pause";
  };
  const follow = () => {
    update();
    if (!leader().paused) requestAnimationFrame(follow);
  };
  const seek = (time) => {
    if (button.disabled) return;
    for (const sound of sounds) sound.currentTime = time;
    update();
  };
  const player = {
    draw: () => (movePlayhead = drawTimeline($(".timeline", card), item, extent, seek)),
    stop: () => sounds.forEach((sound) => sound.pause()),
    toggle() {
      if (button.disabled) return;
      const wasPaused = leader().paused;
      for (const each of players) each.stop();
      if (!wasPaused) return;
      const time = leader().ended ? 0 : leader().currentTime;
      seek(time);
      // A pause before playback has begun rejects the promise; a missing file is reported by "error".
      for (const sound of sounds) if (!(time >= sound.duration)) sound.play().catch(() => {});
    },
  };
  player.draw();
  button.addEventListener("click", player.toggle);
  for (const sound of sounds) {
    sound.addEventListener("play", follow);
    sound.addEventListener("error", () => unavailable("The audio has moved, or this browser cannot play it"));
  }
  if (!sounds.length) unavailable("No audio");
  return player;
}

async function route() {
  const [at, hash] = [state(), location.hash];
  $("#trail").replaceChildren();
  if (!at.model) return showView("overview");
  add($("#trail"), "a", `${at.model} / ${at.family}`).href = link({ item: "" });
  try {
    const [items, others] = await Promise.all([loadCell(at), at.versus ? loadCell({ ...at, model: at.versus }) : []]);
    if (hash !== location.hash) return;
    if (at.item) showItem(items, others, at);
    else showList(items, at);
  } catch (error) {
    showView("lost");
    $("#lost p").textContent = error.message;
  }
}

function change(changes) {
  history.replaceState(null, "", link(changes));
  shown = PAGE_SIZE;
  route();
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const inItem = !$("#item").hidden;
  if (event.key === "Escape") location.hash = inItem ? link({ item: "" }) : "";
  else if (inItem && event.key === "ArrowLeft") $("#previous").click();
  else if (inItem && event.key === "ArrowRight") $("#next").click();
  else if (inItem && event.key === " " && !event.target.matches("button, summary")) players[0].toggle();
  else return;
  event.preventDefault();
}

$("#search").addEventListener("input", (event) => change({ q: event.target.value }));
for (const id of ["task", "show", "versus"]) {
  $(`#${id}`).addEventListener("change", (event) => {
    if (id === "versus") event.target.blur(); // Or the arrow keys would go on changing it.
    change({ [id]: event.target.value });
  });
}
$("#more").addEventListener("click", () => {
  shown += PAGE_SIZE;
  route();
});
$("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});
addEventListener("keydown", onKey);
addEventListener("resize", () => players.forEach((player) => player.draw()));
addEventListener("hashchange", () => route().then(() => scrollTo(0, 0)));
route();
