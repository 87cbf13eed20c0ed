// The live pages. Each form goes to the server, whose answer takes the place of the view.
"use strict";

const byId = (id) => document.getElementById(id);
const view = byId("view");
const root = view.dataset.root;
// The work that this page waits for, by the id of the part that will show it.
const running = new Map();
let fallen = [];

async function post(address, body) {
  let response;
  try {
    response = await fetch(address, { method: "POST", body });
  } catch {
    return { problem: "The server does not answer. Start oddsmith serve again, and reload the page." };
  }
  return response.ok ? response.json() : { problem: await response.text() };
}

function showProblem(words) {
  const sentence = words && words[0].toUpperCase() + words.slice(1).replace(/\.?$/, ".");
  Object.assign(byId("problem"), { textContent: sentence ?? "", hidden: !words });
}

function showProgress() {
  const work = [...running.values()].findLast((one) => one.job);
  byId("busy").hidden = !work;
  if (!work) return;
  byId("stage").textContent = `${work.stage}…`;
  const bar = byId("busy").querySelector("progress");
  if (work.share === null) bar.removeAttribute("value");
  else bar.value = work.share;
}

function stop(work) {
  work.isStopped = true;
  if (work.job) navigator.sendBeacon(`${root}jobs/${work.job}/stop`);
}

// Send a form and wait for its answer. It takes the place of any earlier one for the same part.
async function send(fields, address = location.pathname, into = "view") {
  if (running.has(into)) stop(running.get(into));
  const work = {};
  running.set(into, work);
  let answer = await post(address, fields);
  while (answer.job) {
    Object.assign(work, answer);
    if (work.isStopped) stop(work);
    showProblem(null);
    showProgress();
    answer = await post(`${root}jobs/${answer.job}`);
  }
  if (running.get(into) !== work) return;
  running.delete(into);
  showProgress();
  showProblem(answer.is_stopped ? "Stopped." : answer.problem);
  if (answer.address !== undefined) remember(answer.address);
  if (answer.html !== undefined && byId(into)) show(byId(into), answer.html);
  else if (!view.hasChildNodes()) offerAFreshStart();
}

function remember(query) {
  if (`?${query}` === (location.search || "?")) return;
  const change = view.hasChildNodes() ? "pushState" : "replaceState";
  history[change](null, "", location.pathname + (query && `?${query}`));
}

function offerAFreshStart() {
  const link = Object.assign(document.createElement("a"), { href: location.pathname });
  link.textContent = "Start afresh";
  view.append(link);
}

// What was open stays open, and the keyboard goes on from where it is most likely wanted.
function show(part, html) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const open = [...part.querySelectorAll("details[id][open]")].map((one) => one.id);
  part.innerHTML = html;
  fallen = [];
  for (const id of open) byId(id)?.setAttribute("open", "");
  const isKept = focused?.matches("[data-resend], [name=undo], [name=hint]");
  const same = isKept && part.querySelector(`[name="${CSS.escape(focused.name)}"]:enabled`);
  const next = same || byId("answer") || (focused && byId("turn"));
  if (next && part === view) {
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
  }
  const auto = part.querySelector("form[data-auto]");
  if (auto) send(new URLSearchParams(new FormData(auto)));
}

function showFallen() {
  [...(byId("fallen")?.children ?? [])].forEach((slot, place) => {
    slot.textContent = fallen[place]?.textContent ?? "";
  });
}

view.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  const fields = new URLSearchParams(new FormData(event.target));
  if (button?.matches(".die")) {
    // A roll is sent once all its dice have been tapped.
    fallen.push(button);
    showFallen();
    if (fallen.length < Number(button.parentElement.dataset.dice)) return;
    fields.append(button.name, fallen.map((die) => die.value).join());
    fallen = [];
  } else if (button?.name === "show" && !button.value) {
    const isPosition = document.activeElement.name?.startsWith("at.");
    fields.append("show", isPosition ? "options" : "odds");
  } else if (button?.name) {
    fields.append(button.name, button.value);
  }
  const into = button?.dataset.into;
  // A second tap must not stop the work on the first.
  if (fields.has("step") && running.has("view") && !fields.has("undo")) return;
  send(fields, into && button.formAction, into);
});

view.addEventListener("change", (event) => {
  if (event.target.matches("[data-resend]")) send(new URLSearchParams(new FormData(event.target.form)));
});

view.addEventListener("click", (event) => {
  if (event.target.id === "clear") {
    fallen = [];
    showFallen();
  } else if (event.target.dataset.name) {
    const question = view.querySelector("[name=question]");
    question.value = `${question.value.trim()} ${event.target.dataset.name} `.trimStart();
    question.focus();
  }
});

// A die can be typed, unless its digit also begins another face.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const dice = [...view.querySelectorAll(".die")].filter((die) => die.textContent.startsWith(event.key));
  if (dice.length === 1) dice[0].click();
  if (event.key === "Backspace") byId("clear")?.click();
});

byId("stop").addEventListener("click", () => running.forEach(stop));
addEventListener("pagehide", () => running.forEach(stop));

const load = () => send(new URLSearchParams(location.search));
addEventListener("popstate", load);

async function watch(seen) {
  for (;;) {
    const { saves } = await post(`saves/${seen}`);
    if (saves === undefined) await new Promise((go) => setTimeout(go, 2000));
    else if (saves !== seen) load();
    seen = saves ?? seen;
  }
}

load();
if (view.dataset.saves) watch(Number(view.dataset.saves));
