// Draws one dialogue: both waveforms on one time axis, each word on its span, and what was asked on top.
"use strict";

const TIMELINE = { left: 48, right: 16, top: 22, wave: 56, row: 14, axis: 22, maxPerSecond: 400, maxRows: 4, maxLabel: 40, maxWidth: 200000, font: "12px system-ui, sans-serif" };

function svg(parent, name, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

// The seconds that an item needs. A long silent tail is left out: a recorder waits well past the last word.
function extentOf(item) {
  const ends = [...item.user, ...item.agent].map((word) => word[2]).concat(item.marks.map((mark) => mark[1]), item.events.map((event) => event[1]));
  const last = ends.reduce((a, b) => Math.max(a, b), 0);
  const loud = (item.peaks ?? []).map((peaks) => {
    const levels = atob(peaks);
    let at = levels.length;
    while (at && levels.charCodeAt(at - 1) < 40) at--;
    return (at / levels.length) * item.duration;
  });
  return Math.max(last, ...loud, 1) + 1;
}

const RULER = Object.assign(document.createElement("canvas").getContext("2d"), { font: TIMELINE.font });
const labelOf = (text) => (text.length > TIMELINE.maxLabel ? `${text.slice(0, TIMELINE.maxLabel - 1)}\u2026` : text);
const widthOf = (text) => RULER.measureText(labelOf(text)).width + 5;

// Gives each word's label the first row in which it does not touch the one before it, or null if there is none.
// The last label always gets one, since it shows where the speech ends.
function stack(labels) {
  const rowEnds = [];
  return labels.map(([text, left], k) => {
    let row = rowEnds.findIndex((end) => end <= left);
    if (row < 0) row = rowEnds.length;
    if (row === TIMELINE.maxRows && k < labels.length - 1) return null;
    rowEnds[row] = left + widthOf(text);
    return row;
  });
}

// Where a label begins: at its moment, or further left if it would run off the picture.
const placed = (text, at, right) => [text, Math.min(at, right - widthOf(text))];

// Each event is a bracket over the time that it measures. Returns the height at which they end.
function drawEvents(root, events, x, right, top) {
  const group = svg(root, "g", { class: "events" });
  const spans = events.map(([kind, start, seconds]) => [start, ["response", "takeover"].includes(kind) ? start - seconds : start + seconds]);
  const labels = events.map(([kind, , seconds], k) => placed(`${kind} ${seconds.toFixed(2)} s`, x(Math.min(...spans[k])), right));
  const rows = stack(labels);
  spans.forEach(([from, to], k) => {
    const y = top + 4 + (rows[k] ?? 0) * (TIMELINE.row + 8);
    svg(svg(group, "path", { d: `M${x(from)} ${y - 4}V${y}H${x(to)}V${y - 4}` }), "title", {}, labels[k][0]);
    if (rows[k] !== null) svg(group, "text", { x: labels[k][1], y: y + 13 }, labels[k][0]);
  });
  return top + (Math.max(-1, ...rows) + 1) * (TIMELINE.row + 8);
}

// One axis for all the takes shown. At a zoom of 0 the whole dialogue fits the room, and at 1 any label has space.
function axisFor(items, room, zoom) {
  const extent = Math.max(...items.map(extentOf));
  const fitted = (room - TIMELINE.left - TIMELINE.right) / extent;
  const closest = Math.min(Math.max(TIMELINE.maxPerSecond, 16 * fitted), TIMELINE.maxWidth / extent);
  const perSecond = fitted * (closest / fitted) ** zoom;
  return { extent, perSecond, width: Math.floor(TIMELINE.left + extent * perSecond + TIMELINE.right) };
}

function drawChannel(root, speaker, words, peaks, duration, extent, x, top) {
  const group = svg(root, "g", { class: speaker });
  const middle = top + TIMELINE.wave / 2;
  const base = top + TIMELINE.wave + 2;
  svg(group, "text", { class: "speaker", x: 0, y: middle + 4 }, speaker === "user" ? "User" : "Agent");
  if (peaks) {
    const levels = Array.from(atob(peaks), (sign) => sign.charCodeAt(0));
    const points = levels
      .map((level, k) => [((k + 0.5) / levels.length) * duration, Math.max((level / 255) * (TIMELINE.wave / 2), 0.4)])
      .filter(([time]) => time <= extent);
    const edge = (sign) => points.map(([time, height]) => `${x(time).toFixed(1)},${(middle + sign * height).toFixed(1)}`);
    svg(group, "polygon", { class: "wave", points: [...edge(-1), ...edge(1).reverse()].join(" ") });
  }
  const labels = words.map(([text, start]) => placed(text, x(start), x(extent) + TIMELINE.right));
  const rows = stack(labels);
  words.forEach(([text, start, end, unclear], k) => {
    const doubt = unclear ? "unclear" : "";
    const y = base + 18 + rows[k] * TIMELINE.row;
    const box = peaks ? { y: base, height: 5 } : { y: middle - 10, height: base + 15 - middle };
    const bar = svg(group, "rect", { class: `word ${doubt}`, x: x(start), width: Math.max(x(end) - x(start) - 1, 1), rx: 1.5, ...box });
    svg(bar, "title", {}, `${text}: ${start.toFixed(2)} to ${end.toFixed(2)} s`);
    // A label with no room appears on zooming in.
    if (rows[k] === null) return;
    if (rows[k]) svg(group, "line", { class: "lead", x1: x(start), x2: x(start), y1: base + 5, y2: y });
    svg(group, "text", { x: labels[k][1] + 1, y, class: doubt }, labelOf(text));
  });
  return base + 26 + rows.reduce((a, b) => Math.max(a, b), 0) * TIMELINE.row;
}

// Returns a function that moves the playhead to a time in seconds.
function drawTimeline(holder, item, { extent, perSecond, width }, onSeek) {
  const x = (time) => TIMELINE.left + time * perSecond;
  holder.replaceChildren();
  const root = svg(holder, "svg", { width, role: "img", "aria-label": "The user's and the agent's speech over time" });
  const axis = svg(root, "g", {});
  let bottom = TIMELINE.top;
  ["user", "agent"].forEach((speaker, k) => {
    bottom = drawChannel(root, speaker, item[speaker], item.peaks?.[k], item.duration, extent, x, bottom);
  });
  bottom = drawEvents(root, item.events, x, width, bottom);
  root.setAttribute("height", bottom + TIMELINE.axis);

  const step = [1, 2, 5, 10, 20, 30, 60, 120, 300].find((seconds) => seconds * perSecond >= 48) ?? 600;
  for (let time = 0; time <= extent; time += step) {
    svg(axis, "line", { class: "grid", x1: x(time), x2: x(time), y1: TIMELINE.top - 4, y2: bottom });
    svg(axis, "text", { class: "tick", x: x(time), y: bottom + 14 }, `${time} s`);
  }
  const asked = svg(root, "g", { class: "asked" });
  let labelEnd = 0;
  for (const [start, end, text] of item.marks) {
    if (end > start) svg(asked, "rect", { x: x(start), width: x(end) - x(start), y: 2, height: bottom - 2 });
    else svg(asked, "line", { x1: x(start), x2: x(start), y1: text ? 2 : TIMELINE.top - 4, y2: bottom });
    if (text && x(start) >= labelEnd) {
      const label = svg(asked, "text", { x: x(start) + 4, y: 14 }, text);
      label.setAttribute("x", Math.max(Math.min(x(start) + 4, width - label.getComputedTextLength()), 0));
      labelEnd = x(start) + 4 + label.getComputedTextLength();
    }
  }
  const playhead = svg(root, "line", { class: "playhead", y1: 2, y2: bottom, visibility: "hidden" });
  root.addEventListener("click", (event) => {
    onSeek(Math.max(event.clientX - root.getBoundingClientRect().left - TIMELINE.left, 0) / perSecond);
  });
  let last = -1;
  const inView = (at) => at >= holder.scrollLeft && at <= holder.scrollLeft + holder.clientWidth;
  return (time) => {
    const at = x(Math.min(time, extent));
    for (const [key, value] of Object.entries({ x1: at, x2: at, visibility: "visible" })) playhead.setAttribute(key, value);
    // The view follows a playhead that leaves it, and not one that the reader has scrolled away from.
    if (inView(last) && !inView(at)) holder.scrollLeft = at - TIMELINE.left;
    last = at;
  };
}
