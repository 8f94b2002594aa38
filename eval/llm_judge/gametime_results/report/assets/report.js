// The report's views. The address after "#" holds the whole state, so every view has a link.
// Users' text goes in through textContent only.
"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const PAGE_SIZE = 200;
let players = [];
// The take that Space plays: the one last clicked, or that has the focus.
let chosen;
let shown = PAGE_SIZE;
// How far each list, and the overview, was scrolled when it was left. The tab keeps that over a reload.
const places = new Map(kept().places);
// The view that is on screen.
let current = location.hash;
// The link by which the overview was left, and the key of the item that was last open.
let followed;
let lastSeen;
// The item that the zoom was set for. Another opens whole.
let lastDrawn;
const place = places.get(current) ?? 0;
history.scrollRestoration = "manual";

function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};
  } catch {
    return {};
  }
}

function keep() {
  const open = [...document.querySelectorAll("#overview details")].map((details) => details.open);
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify({ places: [...places], open }));
  } catch {
    // A browser that keeps nothing opens the page at its top.
  }
}

function add(parent, name, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(name), { textContent: text, className }));
}

const stateOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const state = () => stateOf(location.hash);
const link = (changes) => "#" + new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value));

// Adds text with each of the search's terms marked.
function addMarked(node, text, terms) {
  const pattern = new RegExp(`(${terms.map((term) => term.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`)).join("|")})`, "giu");
  (terms.length ? text.split(pattern) : [text]).forEach((part, k) => (k % 2 ? add(node, "mark", part) : node.append(part)));
  return node;
}

// The beginning of a long text, or the surroundings of each term that it has.
function excerpt(text, terms) {
  const hits = terms.map((term) => text.toLowerCase().indexOf(term)).filter((at) => at >= 0).sort((a, b) => a - b);
  if (text.length <= 160 || !hits.length) return text.length > 160 ? `${text.slice(0, 160)}\u2026` : text;
  const longest = Math.max(...terms.map((term) => term.length));
  return `\u2026${hits.map((at) => text.slice(Math.max(at - 40, 0), at + longest + 40)).join("\u2026")}\u2026`;
}

function paintScore(node, score) {
  node.textContent = score ?? "-";
  node.className = score === null ? "score" : `score heat-${Math.round((score - 1) * 2)}`;
}

function fillOptions(select, first, values, chosen = "") {
  select.replaceChildren(new Option(first, ""), ...values.map((value) => new Option(value, value)));
  select.value = chosen;
}

function endPlayers() {
  for (const player of players) player.end();
  players = [];
  chosen = undefined;
}

function showView(id) {
  endPlayers();
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
}

function showList(items, at) {
  const matching = filtered(items, at);
  showView("list");
  $("#list h1").textContent = `${at.model}: ${at.family ?? "all families"}`;
  if ($("#search").value !== (at.q ?? "")) $("#search").value = at.q ?? "";
  $("#show").value = at.show ?? "";
  fillOptions($("#task"), "All sub-tasks", [...new Set(items.map((item) => item.task))].sort(), at.task);
  fillOptions($("#fault"), "Any fault or none", [...new Set([at.fault, ...items.flatMap((item) => [item.fault, item.turn])])].filter(Boolean).sort(), at.fault);
  shown = Math.max(shown, matching.findIndex((item) => item.key === lastSeen) + 1);
  $("#count").textContent = `${matching.length} of ${items.length}, worst first`;
  const unrecorded = items.filter((item) => item.status === "not recorded" && !matching.includes(item)).length;
  if (unrecorded && !at.show) $("#count").append(`; ${unrecorded} not recorded are under \u201cWithout a score\u201d`);
  const terms = termsOf(at.q);
  $("#items").replaceChildren();
  for (const item of matching.slice(0, shown)) {
    const row = add(add($("#items"), "li"), "a");
    row.href = link({ item: item.key });
    paintScore(add(row, "span"), item.score);
    const text = add(row, "span");
    addMarked(add(text, "span", "", "fault"), item.fault ?? "", item.fault ? terms : []);
    addMarked(add(text, "span", "", "turn"), item.turn, item.turn ? terms : []);
    addMarked(text, verdictOf(item), terms);
    addMarked(add(text, "small"), [item.id, excerpt(item.prompt, terms)].filter(Boolean).join(" \u00b7 "), terms);
    const reply = said(item.agent);
    if (terms.some((term) => reply.toLowerCase().includes(term))) addMarked(add(text, "small", "Agent: "), excerpt(reply, terms), terms);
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
  $("#prompt").textContent = item.prompt && `\u201c${item.prompt}\u201d`;
  $("#position").textContent = position < 0 ? "" : `${position + 1} of ${matching.length}`;
  for (const [id, neighbour] of [["#previous", matching[position - 1]], ["#next", matching[position + 1]]]) {
    if (neighbour) $(id).href = link({ item: neighbour.key });
    else $(id).removeAttribute("href");
  }
  const models = [...new Set(CELLS.map((cell) => cell[0]))].filter((model) => model !== at.model);
  fillOptions($("#versus"), "no other model", models, at.versus);
  $("#versus").parentNode.hidden = !models.length;
  const takes = [[at.model, item], [at.versus, others.find((each) => each.key === at.item)]].filter((take) => take[1]);
  $("#takes").replaceChildren();
  players = takes.map(([model, take]) => showTake(model, take));
  choose(players[0]);
  if (at.item !== lastDrawn) $("#zoom").value = 0;
  lastDrawn = at.item;
  drawTakes();
}

function choose(player) {
  chosen = player;
  for (const each of players) each.card.classList.toggle("chosen", each === player);
}

function drawTakes() {
  if (!players.length) return;
  const axis = axisFor(players.map((player) => player.item), $(".timeline").clientWidth, Number($("#zoom").value) / $("#zoom").max);
  for (const player of players) player.draw(axis);
}

function showTake(model, item) {
  const card = $("#takes").appendChild($("#take").content.firstElementChild.cloneNode(true));
  paintScore($(".score", card), item.score);
  $("h2", card).textContent = model;
  $(".fault", card).textContent = item.fault ?? "";
  $(".turn", card).textContent = item.turn;
  $(".verdict", card).textContent = verdictOf(item);
  for (const warning of item.warnings) add($(".warnings", card), "p", warning, "notice");
  for (const [name, score, reason] of item.ratings) {
    add($(".ratings", card), "dt", name);
    const value = add($(".ratings", card), "dd");
    add(value, "b", `${score ?? "-"} `);
    value.append(reason);
  }
  for (const [name, text] of item.measurements) {
    add($(".measurements", card), "dt", name);
    add($(".measurements", card), "dd", text);
  }
  $(".said-agent", card).textContent = said(item.agent) || (item.silent ? "(no words)" : "(not known without its alignment)");
  $(".own-text", card).hidden = !item.own_text;
  $(".own-text p", card).textContent = item.own_text;
  const player = makePlayer(card, item, () => players.forEach((each) => each.stop()));
  for (const type of ["click", "focusin"]) card.addEventListener(type, () => choose(player));
  $(".timeline", card).addEventListener("scroll", ({ target }) => {
    for (const other of document.querySelectorAll(".timeline")) if (other.scrollLeft !== target.scrollLeft) other.scrollLeft = target.scrollLeft;
  });
  return player;
}

async function route() {
  const [at, hash] = [state(), location.hash];
  // At once, or the last item would go on playing while the next one loads.
  endPlayers();
  $("#trail").replaceChildren();
  if (!at.model) return showView("overview");
  add($("#trail"), "a", `${at.model} / ${at.family ?? "all families"}`).href = link({ item: "" });
  try {
    const [items, others] = await Promise.all([loadItems(at), at.versus ? loadItems({ ...at, model: at.versus }) : []]);
    if (hash !== location.hash) return;
    if (at.item) showItem(items, others, at);
    else showList(items, at);
  } catch (error) {
    showView("lost");
    $("#lost p").textContent = error.message;
  }
}

// Back in a list or the overview, the focus is on the link to what was just left, and that is in view.
function returnTo(left) {
  const leadsTo = (names) => (anchor) => names.every((name) => stateOf(anchor.getAttribute("href"))[name] === left[name]);
  const anchors = [...document.querySelectorAll("main:not([hidden]) a[href^='#']")];
  const anchor = $("#list").hidden ? followed : anchors.find(leadsTo(["model", "family", "item"]));
  scrollTo(0, places.get(location.hash) ?? places.get(link({ versus: "" })) ?? 0);
  anchor?.focus({ preventScroll: true });
  const box = anchor?.getBoundingClientRect();
  if (box && (box.top < -1 || box.bottom > innerHeight + 1)) anchor.scrollIntoView({ block: "center" });
}

function change(changes) {
  history.replaceState(null, "", link(changes));
  current = location.hash;
  shown = PAGE_SIZE;
  route();
}

// Space and Esc mean the same wherever the focus is, but Esc first clears a search.
// Enter works a button, and the arrow keys a menu or the zoom.
function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const inItem = !$("#item").hidden;
  const stepping = inItem && !event.target.matches("input, select");
  if (event.key === "Escape" && event.target === $("#search") && event.target.value) change({ q: "" });
  else if (event.key === "Escape") location.hash = inItem ? link({ item: "" }) : "";
  else if (inItem && event.key === " ") chosen?.toggle();
  else if (stepping && event.key === "ArrowLeft") $("#previous").click();
  else if (stepping && event.key === "ArrowRight") $("#next").click();
  else return;
  event.preventDefault();
}

// The moment in the middle of the window stays there.
function zoom() {
  const holder = $(".timeline");
  const middle = (holder.scrollLeft + holder.clientWidth / 2) / holder.scrollWidth;
  drawTakes();
  holder.scrollLeft = middle * holder.scrollWidth - holder.clientWidth / 2;
}

$("#search").addEventListener("input", (event) => change({ q: event.target.value }));
for (const id of ["task", "show", "fault", "versus"]) {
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
// Firefox works a button when Space comes up.
addEventListener("keyup", (event) => event.key === " " && !$("#item").hidden && event.preventDefault());
addEventListener("resize", drawTakes);
$("#zoom").addEventListener("input", zoom);
// Or the arrow keys would go on zooming.
$("#zoom").addEventListener("pointerup", (event) => event.target.blur());
$("#overview").addEventListener("click", (event) => (followed = event.target.closest("a")));
addEventListener("hashchange", async ({ oldURL }) => {
  const left = stateOf(new URL(oldURL).hash);
  current = undefined;
  lastSeen = left.item;
  await route();
  if (state().item) scrollTo(0, 0);
  else returnTo(left);
  current = location.hash;
});
// Noted as it happens: by the time that the address has changed, the browser may have scrolled.
addEventListener("scroll", () => current === location.hash && places.set(current, scrollY));
addEventListener("pagehide", keep);
document.querySelectorAll("#overview details").forEach((details, k) => (details.open = kept().open?.[k] ?? details.open));
// The charts' images move what is under them until they have loaded.
Promise.all([route(), new Promise((loaded) => addEventListener("load", loaded))]).then(() => scrollTo(0, place));
