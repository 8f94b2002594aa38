// The report's items, which are loaded on demand, and the choice among them.
"use strict";

const CELLS = JSON.parse(document.querySelector("#index").textContent);
const FILTERS = {
  failed: (item) => item.score !== null && item.score < 4,
  passed: (item) => item.score >= 4,
  silent: (item) => item.silent,
  warned: (item) => item.warnings.length > 0,
  unscored: (item) => item.score === null,
};
const loaded = new Map();
const arrivals = new Map();

const said = (words) => words.map((word) => word[0]).join(" ");
const verdictOf = (item) => (item.score === null ? [item.status, item.reason].filter(Boolean).join(": ") : item.reason);
const termsOf = (query = "") => query.toLowerCase().split(/\s+/).filter(Boolean);

// A page opened from disk may load scripts but not fetch files, so each cell's items come as a script.
function receiveCell(number, items) {
  arrivals.get(number)(items);
}

function loadCell(number) {
  if (!loaded.has(number)) {
    loaded.set(number, new Promise((resolve, reject) => {
      arrivals.set(number, resolve);
      const onerror = () => {
        loaded.delete(number); // So that the next visit tries again.
        reject(new Error("The items could not be loaded. Copy the report's whole folder, not only index.html, or try again."));
      };
      document.head.append(Object.assign(document.createElement("script"), { onerror, src: `items/cell-${number}.js` }));
    }));
  }
  return loaded.get(number);
}

// One family of a model or, without a family, all of them. The worst come first.
async function loadItems({ model, category, family }) {
  const numbers = CELLS.flatMap((cell, k) => (cell[0] === model && (!family || (cell[1] === category && cell[2] === family)) ? [k] : []));
  if (!numbers.length) throw new Error("This report has no such model or family.");
  const rank = (item) => item.score ?? (item.status === "not recorded" ? 7 : 6);
  return (await Promise.all(numbers.map(loadCell))).flat().sort((a, b) => rank(a) - rank(b));
}

function filtered(items, { q, task, show, fault }) {
  const terms = termsOf(q);
  return items.filter((item) => {
    item.text ??= [item.id, item.fault, item.turn, verdictOf(item), item.prompt, said(item.user), said(item.agent)].join(" ").toLowerCase();
    // What a partly recorded model lacks is listed only on request.
    if (item.status === "not recorded" && !show && items[0].status !== item.status) return false;
    if (Object.hasOwn(FILTERS, show) && !FILTERS[show](item)) return false;
    return (!task || item.task === task) && (!fault || [item.fault, item.turn].includes(fault)) && terms.every((term) => item.text.includes(term));
  });
}
