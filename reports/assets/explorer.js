// Shows the tables that the solver exported. It knows no game's rules.
"use strict";

const { game, views } = JSON.parse(document.getElementById("index").textContent);
const byId = (id) => document.getElementById(id);
const pieces = new Map();
const arrivals = new Map();
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const THE_REST = "For any other position, change the command that a cell shows.";
const NO_CHART = "There is no chart for the controls as they are set: play does not come to such a "
  + "position, it leaves no choice, or it is left out as the note above says.";
// Safari allows 100 changes of address in 30 seconds.
const PAUSE = 350;
let view, words, setting, grid, chosen, lastUsed, pending;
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
  const width = one.setups[0].dials.length + 1;
  one.settings = Array.from({ length: one.settings.length / width },
    (_, n) => one.settings.slice(n * width, (n + 1) * width));
}

// Where there are several set-ups, the first dial picks one, and each has words of its own.
const wordsOf = (own, places) => own.setups[own.setups.length > 1 ? places[0] : 0] ?? own.setups[0];

// The setting that has a grid and is nearest to a wanted one. The `first` dial gives way last.
function nearest(own, wanted, first = 0) {
  let rows = own.settings;
  for (const n of wanted.length ? [first, ...wanted.keys()] : []) {
    const least = rows.reduce((off, row) => Math.min(off, Math.abs(row[n] - wanted[n])), Infinity);
    const best = rows.find((row) => Math.abs(row[n] - wanted[n]) === least)[n];
    rows = rows.filter((row) => row[n] === best);
  }
  return rows[0].slice(0, -1);
}

// The address holds the whole view: #chart=1&set=0.3&cell=12.
function address() {
  const parts = { chart: views.indexOf(view), set: setting.join("."), cell: chosen ?? "" };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;
}

// A run of changes with one control is one step of the history.
function remember(used) {
  const next = address();
  if (used === lastUsed) {
    clearTimeout(pending?.timer);
    pending = { next, timer: setTimeout(catchUp, PAUSE) };
    return;
  }
  catchUp();
  lastUsed = used;
  if (location.hash !== next) history.pushState(null, "", next);
}

function catchUp() {
  clearTimeout(pending?.timer);
  if (pending) history.replaceState(null, "", pending.next);
  pending = undefined;
}

async function restore() {
  clearTimeout(pending?.timer);
  pending = lastUsed = undefined;
  const parts = new URLSearchParams(location.hash.slice(1));
  const given = (parts.get("set") ?? "").split(".").map((text) => parseInt(text, 10));
  const found = views[Number(parts.get("chart"))] ?? views[0];
  const { dials } = wordsOf(found, given);
  const isWhole = dials.every((dial, n) => given[n] in dial.words);
  chosen = parts.has("cell") ? Number(parts.get("cell")) : undefined;
  await show(found, isWhole ? given.slice(0, dials.length) : nearest(found, dials.map((dial) => dial.start)));
  reveal();
}

function control(id, label, options, onchange) {
  const select = make("select", { id }, ...options.map((word) => make("option", {}, word)));
  select.onchange = onchange;
  return make("div", {}, make("label", { for: id }, label), select);
}

function changeView() {
  // A dial that two views share keeps its value.
  const kept = new Map(words.dials.map((dial, n) => [dial.label, dial.words[setting[n]]]));
  const next = views[byId("view").selectedIndex];
  const placeOn = (dial) => dial.words.indexOf(kept.get(dial.label));
  const { dials } = wordsOf(next, next.setups[0].dials.map(placeOn));
  const wanted = dials.map((dial) => (placeOn(dial) < 0 ? dial.start : placeOn(dial)));
  const near = nearest(next, wanted);
  chosen = undefined;
  show(next, dials.map((dial, n) => (placeOn(dial) < 0 ? near[n] : wanted[n])));
  remember("view");
}

function changeDial(changed) {
  show(view, setting.with(changed, byId(`dial-${changed}`).selectedIndex), changed);
  remember(`dial-${changed}`);
}

function show(next, places, changed = 0) {
  const own = wordsOf(next, places);
  if (next !== view) {
    byId("view").selectedIndex = views.indexOf(next);
    byId("dials").replaceChildren(
      ...own.dials.map((dial, n) => control(`dial-${n}`, dial.label, [], () => changeDial(n))));
  }
  own.dials.forEach((dial, n) => {
    const select = byId(`dial-${n}`);
    if (own !== words && (n > 0 || next !== view)) {
      const used = new Set(next.settings.map((row) => row[n]));
      select.replaceChildren(...dial.words.map((word, place) =>
        make("option", used.has(place) ? {} : { hidden: "", disabled: "" }, word)));
    }
    select.selectedIndex = places[n];
  });
  [view, words, setting] = [next, own, places];
  byId("note").textContent = [words.note, view.note, THE_REST].filter(Boolean).join(" ");
  byId("axes").textContent = [["Down", words.rows], ["Across", words.columns]]
    .filter(([, axis]) => axis.label).map(([way, axis]) => `${way}: ${axis.label}.`).join(" ");
  byId("circle").replaceChildren(...circle(words.circle));
  const row = view.settings.find((one) => setting.every((place, n) => place === one[n]));
  return showGrid(row?.at(-1), changed);
}

// No control moves by itself, so a setting without a chart offers the nearest that has one.
function offer(changed) {
  const near = nearest(view, setting, changed), { dials } = wordsOf(view, near);
  const moves = dials.flatMap((dial, n) => (near[n] === setting[n] ? [] : [`${dial.label}: ${dial.words[near[n]]}`]));
  const button = make("button", { type: "button", id: "nearest" }, `Change to ${moves.join("; ")}`);
  button.onclick = async () => {
    const shown = show(view, near);
    remember(Symbol());
    await shown;
    byId("chart").querySelector("button[tabindex='0']")?.focus();
  };
  if (!view.ask) return [make("p", { role: "status" }, NO_CHART), button];
  const at = view.ask.at.replace(/\{(\d)\}/g, (_, n) => words.dials[n].words[setting[n]].replaceAll(" ", ""));
  const asking = `${NO_CHART} To work it out, put your own dice in this command.`;
  return [make("p", { role: "status" }, asking), commandFor(view.ask.settings, at), button];
}

async function showGrid(place, changed) {
  const request = ++requests, own = view, chart = byId("chart");
  const { scrollTop, scrollLeft, offsetHeight } = chart;
  // Nothing of the last position stays on the page while the next one loads.
  grid = undefined;
  chart.style.minHeight = `${offsetHeight}px`;
  chart.setAttribute("aria-busy", "true");
  chart.replaceChildren(make("p", { role: "status" }, "Loading…"));
  byId("legend").replaceChildren();
  byId("details").replaceChildren();
  let found, instead;
  try {
    if (place === undefined) {
      instead = offer(changed);
    } else {
      const piece = await load(`${own.name}-${Math.floor(place / own.per_piece)}`);
      found = piece[place % own.per_piece];
      found.cells ??= await unpacked(own.setups[found.setup], found);
    }
  } catch (error) {
    instead = [make("p", { role: "status" }, error.message)];
  }
  if (request !== requests) return;
  grid = instead ? undefined : found;
  chart.replaceChildren(...(instead ?? [table()]));
  chart.style.minHeight = "";
  chart.scrollTo(scrollLeft, scrollTop);
  if (grid) {
    byId("legend").replaceChildren(...legend());
    select(chosen);
  }
  chart.setAttribute("aria-busy", "false");
}

// The reverse of `packed` and `planes` in analysis/charts/explorer/values.py.
async function unpacked({ rows, columns }, { packed, options, words: fields }) {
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
    return lines.length ? [fields?.[cell] ?? "", lines[0][0], read(2, 0), lines] : null;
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
  const width = words.columns.words.length;
  return [[words.rows, Math.floor(index / width)], [words.columns, index % width]]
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
    reveal();
    remember(Symbol());
  };
  element.onkeydown = (event) => move(event, index);
  return element;
}

function table() {
  const width = words.columns.words.length;
  const filled = grid.cells.flatMap((cell, n) => (cell ? [n] : []));
  const used = (places) => [...new Set(places)].sort((one, other) => one - other);
  const columns = used(filled.map((n) => n % width));
  const rows = used(filled.map((n) => Math.floor(n / width)));
  const longest = (some) => Math.max(...some.map((word) => word.length));
  const heads = columns.map((n) => words.columns.words[n]);
  const marks = filled.map((n) => String(look(grid.cells[n][1]).mark));
  const sizes = `--columns:${columns.length};--cell:${longest([...heads.flatMap((word) => word.split(" ")), ...marks])};`
    + `--gutter:${longest(rows.map((n) => words.rows.words[n]))}`;
  const line = (row) => make("tr", {}, make("th", { scope: "row" }, words.rows.words[row]),
    ...columns.map((n) => make("td", {}, grid.cells[row * width + n] ? button(row * width + n) : "")));
  return make("table", { class: "grid", role: "grid", "aria-label": view.title, style: sizes },
    make("thead", {}, make("tr", {}, make("td"), ...heads.map((word) => make("th", { scope: "col" }, word)))),
    make("tbody", {}, ...rows.map(line)));
}

// An arrow goes to the next cell in line; or if there is none, to the nearest on that side.
function move(event, index) {
  if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key], width = words.columns.words.length;
  const ways = grid.cells.flatMap((cell, n) => {
    const rows = Math.floor(n / width) - Math.floor(index / width), columns = n % width - index % width;
    const ahead = rows * down + columns * across, aside = Math.abs(rows * across + columns * down);
    return cell && ahead > 0 ? [{ n, far: ahead + aside + (aside ? grid.cells.length : 0) }] : [];
  });
  if (!ways.length) return;
  select(ways.reduce((one, other) => (other.far < one.far ? other : one)).n);
  byId(`cell-${chosen}`).focus({ preventScroll: true });
  reveal();
  remember("arrows");
}

// On a phone the panel of numbers lies over the foot of the page, so the cell must clear it.
function reveal() {
  const cell = byId(`cell-${chosen}`), panel = byId("details");
  if (!cell) return;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  const [own, over] = [cell, panel].map((one) => one.getBoundingClientRect());
  const hidden = own.bottom + over.height + 8 - innerHeight;
  if (own.right > over.left && hidden > 0) scrollBy(0, hidden);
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

function commandFor(settings, at) {
  const command = `oddsmith ${view.command} ${game}${settings} --at ${quoted(at)}`;
  // A line must not break between the dashes of an option.
  const parts = command.split(" ").flatMap((word) => [" ", make("span", {}, word)]).slice(1);
  const copy = make("button", { type: "button", id: "copy" }, "Copy");
  copy.onclick = () => {
    // Unlike the clipboard's own interface, this works on a page that is not served securely.
    getSelection().selectAllChildren(byId("command"));
    copy.textContent = document.execCommand("copy") ? "Copied" : "Copy the selection";
  };
  return make("p", { class: "command" }, make("code", { id: "command" }, ...parts), copy);
}

function details(index) {
  const rows = grid.cells[index][3];
  const headings = view.details.map((one) => make("th", { scope: "col", class: "number" }, one.heading));
  const lines = rows.map(([name, ...values]) => make("tr", {},
    make("td", {}, view.names[name]),
    ...values.map((value, n) => make("td", { class: "number" }, number(value, view.details[n])))));
  return [
    make("p", {}, placeOf(index)),
    make("table", {},
      make("thead", {}, make("tr", {}, make("td"), ...headings)), make("tbody", {}, ...lines)),
    commandFor(grid.settings, positionAt(index)),
  ];
}

byId("controls").prepend(control("view", "Chart", views.map((one) => one.title), changeView));
history.scrollRestoration = "manual";
addEventListener("popstate", restore);
restore();
