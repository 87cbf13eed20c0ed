// Shows the tables that the solver exported. It knows no game's rules.
"use strict";

const { game, views } = JSON.parse(document.getElementById("index").textContent);
const byId = (id) => document.getElementById(id);
const pieces = new Map();
const arrivals = new Map();
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
let view, grid, chosen;
let requests = 0;

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Pieces are scripts, because a page that is opened from a folder may not fetch.
window.oddsmithPiece = (name, grids) => arrivals.get(name)(grids);

function load(name) {
  if (!pieces.has(name)) {
    pieces.set(name, new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      const script = make("script", { src: `explorer/${name}.js?${view.edition}` });
      script.onerror = () => {
        pieces.delete(name);
        reject(new Error(`The file explorer/${name}.js is missing.`));
      };
      document.head.append(script);
    }));
  }
  return pieces.get(name);
}

function control(id, label, words, start, onchange) {
  const select = make("select", { id }, ...words.map((word) => make("option", {}, word)));
  select.selectedIndex = start;
  select.onchange = onchange;
  return make("div", {}, make("label", { for: id }, label), select);
}

function showView() {
  // A dial that two views share keeps its value.
  const kept = new Map(view?.dials.map((dial, n) => [dial.label, byId(`dial-${n}`).value]));
  view = views[byId("view").selectedIndex];
  chosen = undefined;
  byId("dials").replaceChildren(...view.dials.map((dial, n) => {
    const place = dial.words.indexOf(kept.get(dial.label));
    return control(`dial-${n}`, dial.label, dial.words, place < 0 ? dial.start : place, showGrid);
  }));
  byId("note").textContent = view.note;
  byId("axes").textContent = `Down: ${view.rows.label}. Across: ${view.columns.label}.`;
  showGrid();
}

async function showGrid() {
  const request = ++requests;
  const setting = view.dials.reduce(
    (sum, dial, n) => sum * dial.words.length + byId(`dial-${n}`).selectedIndex, 0);
  const place = view.grid_at[setting];
  let found, problem = "There is no chart for these choices.";
  byId("chart").setAttribute("aria-busy", "true");
  if (place !== null) {
    try {
      const piece = await load(`${view.name}-${Math.floor(place / view.per_piece)}`);
      found = piece[place % view.per_piece];
    } catch (error) {
      problem = error.message;
    }
  }
  if (request !== requests) return;
  grid = found;
  byId("chart").replaceChildren(grid ? table() : make("p", { role: "status" }, problem));
  byId("legend").replaceChildren(...(grid ? legend() : []));
  select(chosen);
  byId("chart").setAttribute("aria-busy", "false");
}

// A view without a legend shows a percentage in each cell.
function look(entry, faint) {
  if (!view.legend) {
    const shade = Math.min(view.fills.length - 1, Math.floor(entry * view.fills.length / 100));
    return { mark: entry, meaning: `${entry}%`, style: view.fills[shade][0] };
  }
  const [mark, meaning] = view.legend[entry];
  return { mark, meaning, style: view.fills[entry][faint ? 1 : 0] };
}

function legend() {
  if (!view.legend) return [];
  const cells = grid.cells.filter(Boolean);
  const samples = view.order.filter((entry) => cells.some((cell) => cell[1] === entry));
  const item = (entry, faint) => {
    const { mark, meaning, style } = look(entry, faint);
    const sample = make("b", { style, class: faint ? "faint" : "" }, mark);
    return make("li", {}, sample, faint ? view.faint : meaning);
  };
  const faint = cells.find((cell) => cell[2]);
  return [...samples.map((entry) => item(entry, false)), ...(faint ? [item(faint[1], true)] : [])];
}

function placeOf(index) {
  const width = view.columns.words.length;
  return `${view.rows.label}: ${view.rows.words[Math.floor(index / width)]}. `
    + `${view.columns.label}: ${view.columns.words[index % width]}.`;
}

function button(index) {
  const [, entry, faint] = grid.cells[index];
  const { mark, meaning, style } = look(entry, faint);
  const element = make("button", {
    id: `cell-${index}`,
    type: "button",
    tabindex: -1,
    style,
    class: faint ? "faint" : "",
    "aria-label": `${placeOf(index)} ${meaning}`,
  }, mark);
  element.onclick = () => select(index);
  element.onkeydown = (event) => move(event, index);
  return element;
}

function table() {
  const width = view.columns.words.length;
  const head = view.columns.words.map((word) => make("th", { scope: "col" }, word));
  const rows = view.rows.words.map((word, row) => {
    const cells = grid.cells.slice(row * width, (row + 1) * width);
    const drawn = cells.map((cell, n) => make("td", {}, cell ? button(row * width + n) : ""));
    return cells.some(Boolean) && make("tr", {}, make("th", { scope: "row" }, word), ...drawn);
  });
  return make("table", { class: "grid", role: "grid", "aria-label": view.title },
    make("thead", {}, make("tr", {}, make("td"), ...head)),
    make("tbody", {}, ...rows.filter(Boolean)));
}

function move(event, index) {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  const width = view.columns.words.length;
  let row = Math.floor(index / width), column = index % width;
  do {
    row += down;
    column += across;
    if (row < 0 || row >= view.rows.words.length || column < 0 || column >= width) return;
  } while (!grid.cells[row * width + column]);
  select(row * width + column);
  byId(`cell-${chosen}`).focus();
}

function select(index) {
  chosen = grid?.cells[index] ? index : undefined;
  const buttons = [...byId("chart").querySelectorAll("button")];
  const stop = byId(`cell-${chosen}`) ?? buttons[0];
  for (const one of buttons) {
    one.tabIndex = one === stop ? 0 : -1;
    one.parentElement.setAttribute("aria-selected", chosen !== undefined && one === stop);
  }
  const hint = make("p", {}, "Tap a cell for its numbers. Arrow keys move about the chart.");
  byId("details").replaceChildren(...(chosen === undefined ? [hint] : details(chosen)));
}

function number(value, { percent, decimals }) {
  const digits = percent ? Math.max(0, decimals - 2) : decimals;
  return (value / 10 ** (decimals - 2 * percent)).toFixed(digits) + (percent ? "%" : "");
}

function details(index) {
  const [at, , , rows] = grid.cells[index];
  const headings = view.details.map((one) => make("th", { scope: "col", class: "number" }, one.heading));
  const lines = rows.map(([name, ...values]) => make("tr", {},
    make("td", {}, view.names[name]),
    ...values.map((value, n) => make("td", { class: "number" }, number(value, view.details[n])))));
  const position = `${grid.at} ${at}`.trim();
  const command = `oddsmith ${view.command} ${game}${grid.settings} --at "${position}"`;
  // A line must not break between the dashes of an option.
  const words = command.split(" ").flatMap((word) => [" ", make("span", {}, word)]).slice(1);
  return [
    make("p", {}, placeOf(index)),
    make("table", {},
      make("thead", {}, make("tr", {}, make("td"), ...headings)), make("tbody", {}, ...lines)),
    make("p", {}, make("code", { id: "command" }, ...words)),
  ];
}

byId("controls").prepend(control("view", "Chart", views.map((one) => one.title), 0, showView));
showView();
