// Shows the tables that the solver exported. It knows no game's rules.
"use strict";

const { game, views } = JSON.parse(document.getElementById("index").textContent);
const byId = (id) => document.getElementById(id);
const pieces = new Map();
const arrivals = new Map();
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const THE_REST = "For any other position, change the command that a cell shows.";
let view, setting, grid, chosen;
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

// Each row of a view's settings has the place of each dial, and then the number of its grid.
for (const one of views) {
  const width = one.dials.length + 1;
  one.settings = Array.from({ length: one.settings.length / width },
    (_, n) => one.settings.slice(n * width, (n + 1) * width));
}

// The dials are set in order, each as near to what is wanted as those before it allow.
function nearest(wanted) {
  let rows = view.settings;
  const open = view.dials.map((dial, n) => {
    const places = new Set(rows.map((row) => row[n]));
    const off = (place) => Math.abs(place - wanted[n]);
    const best = [...places].reduce((one, other) => (off(other) < off(one) ? other : one));
    rows = rows.filter((row) => row[n] === best);
    return places;
  });
  return { row: rows[0], open };
}

// The address holds the whole view: #chart=1&set=0.3&cell=12.
function address() {
  const parts = { chart: views.indexOf(view), set: setting.join("."), cell: chosen ?? "" };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;
}

function remember(replaces = false) {
  if (location.hash !== address()) history[replaces ? "replaceState" : "pushState"](null, "", address());
}

function restore() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const wanted = (parts.get("set") ?? "").split(".").map((text) => parseInt(text, 10));
  const found = views[Number(parts.get("chart"))] ?? views[0];
  chosen = parts.has("cell") ? Number(parts.get("cell")) : undefined;
  show(found, found.dials.map((dial, n) => (wanted[n] >= 0 ? wanted[n] : dial.start)));
}

function control(id, label, words, onchange) {
  const select = make("select", { id }, ...words.map((word) => make("option", {}, word)));
  select.onchange = onchange;
  return make("div", {}, make("label", { for: id }, label), select);
}

function changeView() {
  // A dial that two views share keeps its value.
  const kept = new Map(view.dials.map((dial, n) => [dial.label, dial.words[setting[n]]]));
  const next = views[byId("view").selectedIndex];
  const places = next.dials.map((dial) => dial.words.indexOf(kept.get(dial.label)));
  chosen = undefined;
  show(next, places.map((place, n) => (place < 0 ? next.dials[n].start : place)));
  remember();
}

function changeDial() {
  show(view, view.dials.map((_, n) => byId(`dial-${n}`).selectedIndex));
  remember();
}

function show(next, wanted) {
  if (next !== view) {
    view = next;
    byId("view").selectedIndex = views.indexOf(view);
    byId("dials").replaceChildren(
      ...view.dials.map((dial, n) => control(`dial-${n}`, dial.label, dial.words, changeDial)));
    byId("note").textContent = `${view.note} ${THE_REST}`;
    byId("axes").textContent = [["Down", view.rows], ["Across", view.columns]]
      .filter(([, axis]) => axis.label).map(([way, axis]) => `${way}: ${axis.label}.`).join(" ");
  }
  const { row, open } = nearest(wanted);
  setting = row.slice(0, -1);
  open.forEach((places, n) => {
    const select = byId(`dial-${n}`);
    [...select.options].forEach((one, place) => { one.disabled = one.hidden = !places.has(place); });
    select.selectedIndex = setting[n];
  });
  showGrid(row.at(-1));
}

async function showGrid(place) {
  const request = ++requests, own = view;
  let found, problem;
  byId("chart").setAttribute("aria-busy", "true");
  try {
    const piece = await load(`${own.name}-${Math.floor(place / own.per_piece)}`);
    found = piece[place % own.per_piece];
    found.cells ??= await unpacked(own, found);
  } catch (error) {
    found = undefined;
    problem = error.message;
  }
  if (request !== requests) return;
  grid = found;
  byId("chart").replaceChildren(grid ? table() : make("p", { role: "status" }, problem));
  byId("legend").replaceChildren(...(grid ? legend() : []));
  byId("circle").replaceChildren(...circle(view.circles?.[grid?.setup] ?? []));
  select(chosen);
  byId("chart").setAttribute("aria-busy", "false");
}

// The reverse of `packed` and `planes` in analysis/explorer/values.py.
async function unpacked({ rows, columns }, { packed, options, words }) {
  const raw = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  const stream = raw.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const size = rows.words.length * columns.words.length, count = 3 * options * size;
  let last = 0;
  const numbers = Array.from({ length: count }, (_, n) => {
    let folded = 0;
    for (let at = bytes.length - count + n; at >= 0; at -= count) folded = 256 * folded + bytes[at];
    return (last += folded % 2 ? -(folded + 1) / 2 : folded / 2);
  });
  return Array.from({ length: size }, (_, cell) => {
    const read = (plane, option) => numbers[(plane * options + option) * size + cell];
    const lines = [...Array(options).keys()].filter((n) => read(0, n)).map((n) =>
      [read(0, n) - 1, read(1, n), n && Math.abs(read(1, n) - read(1, 0)) + read(2, n)]);
    return lines.length ? [words?.[cell] ?? "", lines[0][0], read(2, 0), lines] : null;
  });
}

function positionAt(index) {
  if (grid.edits === undefined) return `${grid.at} ${grid.cells[index][0]}`.trim();
  const fields = new Map(grid.at.trim().split(/ +/).map((field) => field.split("=")));
  const [down, across] = view.edits[grid.setup][grid.edits], width = across.length;
  for (const [name, place, text] of [...down[Math.floor(index / width)], ...across[index % width]]) {
    fields.set(name, place < 0 ? text : fields.get(name).split(",").with(place, text).join(","));
  }
  return [...fields].map((field) => field.join("=")).join(" ");
}

function circle(names) {
  const coasters = names.map((name, n) => make("span", { style: `--turn:${n / names.length}turn` }, name));
  const label = `In a ring: ${names.join(", ")}`;
  return names.length ? [make("div", { role: "img", "aria-label": label }, ...coasters)] : [];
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
  // Where there are that many, as with dice to keep, the marks speak for themselves.
  if (samples.length > 16) samples.length = 0;
  return [...samples.map((entry) => item(entry, false)), ...(faint ? [item(faint[1], true)] : [])];
}

function placeOf(index) {
  const width = view.columns.words.length;
  return [[view.rows, Math.floor(index / width)], [view.columns, index % width]]
    .filter(([axis]) => axis.label).map(([axis, n]) => `${axis.label}: ${axis.words[n]}.`).join(" ");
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
  element.onclick = () => {
    select(index);
    remember();
  };
  element.onkeydown = (event) => move(event, index);
  return element;
}

function table() {
  const width = view.columns.words.length;
  const filled = grid.cells.flatMap((cell, n) => (cell ? [n] : []));
  const used = (places) => [...new Set(places)].sort((one, other) => one - other);
  const columns = used(filled.map((n) => n % width));
  const rows = used(filled.map((n) => Math.floor(n / width)));
  const longest = (words) => Math.max(...words.map((word) => word.length));
  const heads = columns.map((n) => view.columns.words[n]);
  const marks = filled.map((n) => String(look(grid.cells[n][1]).mark));
  const sizes = `--columns:${columns.length};--cell:${longest([...heads.flatMap((word) => word.split(" ")), ...marks])};`
    + `--gutter:${longest(rows.map((n) => view.rows.words[n]))}`;
  const line = (row) => make("tr", {}, make("th", { scope: "row" }, view.rows.words[row]),
    ...columns.map((n) => make("td", {}, grid.cells[row * width + n] ? button(row * width + n) : "")));
  return make("table", { class: "grid", role: "grid", "aria-label": view.title, style: sizes },
    make("thead", {}, make("tr", {}, make("td"), ...heads.map((word) => make("th", { scope: "col" }, word)))),
    make("tbody", {}, ...rows.map(line)));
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
  remember(true);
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

// Every shell knows double quotes, but some signs keep their meaning in them.
function quoted(text) {
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

function details(index) {
  const rows = grid.cells[index][3];
  const headings = view.details.map((one) => make("th", { scope: "col", class: "number" }, one.heading));
  const lines = rows.map(([name, ...values]) => make("tr", {},
    make("td", {}, view.names[name]),
    ...values.map((value, n) => make("td", { class: "number" }, number(value, view.details[n])))));
  const command = `oddsmith ${view.command} ${game}${grid.settings} --at ${quoted(positionAt(index))}`;
  // A line must not break between the dashes of an option.
  const words = command.split(" ").flatMap((word) => [" ", make("span", {}, word)]).slice(1);
  return [
    make("p", {}, placeOf(index)),
    make("table", {},
      make("thead", {}, make("tr", {}, make("td"), ...headings)), make("tbody", {}, ...lines)),
    make("p", {}, make("code", { id: "command" }, ...words)),
  ];
}

byId("controls").prepend(control("view", "Chart", views.map((one) => one.title), changeView));
addEventListener("popstate", restore);
restore();
