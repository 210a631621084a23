"use strict";
// Filters and lists the findings. page.py has already done the analysis and the escaping.
// The address holds the whole state, such as #findings?type=FLOAT&finding=..., and the page follows it.

const PAGE_SIZE = 50;
const FILTERS = ["cause", "run", "operation", "type", "status", "search"];
const data = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const list = document.getElementById("list");
const more = document.getElementById("more");
const shown = document.getElementById("shown");
// What the focus can come back to after Back, by its number here.
const origins = [...document.querySelectorAll("#answers a, .grid td")];

const findings = data.rows.map(([number, run, searched, evidence]) => {
  const [operation, type, id, pattern, status] = searched.map((index) => data.strings[index]);
  const address = [run, operation, id, pattern].join(":");
  const cause = data.causes[number][0];
  return { address, cause, run, operation, type, id, status, searched, evidence };
});
let matches = [];

function fill(name, options) {
  const choices = [["", "all"], ...options];
  form.elements[name].append(...choices.map(([value, label]) => new Option(label, value)));
}

// A test for each word. Findings share their strings, so each string is searched once.
function searches(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    const has = [];
    const isIn = (index) => (has[index] ??= data.strings[index].toLowerCase().includes(word));
    return (finding) => finding.searched.some(isIn);
  });
}

function filter() {
  const { search, run, ...exact } = Object.fromEntries(new FormData(form));
  const wanted = Object.entries(exact).filter(([, value]) => value);
  const runs = run && run.split(",").map(Number);
  const words = searches(search);
  matches = findings.filter(
    (finding) =>
      wanted.every(([name, value]) => finding[name] === value) &&
      (!runs || runs.includes(finding.run)) &&
      words.every((isIn) => isIn(finding)),
  );
  list.replaceChildren();
  showUpTo(PAGE_SIZE);
}

function showUpTo(count) {
  for (const finding of matches.slice(list.childElementCount, count)) list.append(row(finding));
  more.hidden = list.childElementCount === matches.length;
  const [listed, matching] = [list.childElementCount, matches.length].map((n) => n.toLocaleString("en"));
  shown.textContent = matches.length ? `Showing ${listed} of ${matching}` : "No findings";
}

function row(finding) {
  const details = document.createElement("details");
  const summary = details.appendChild(document.createElement("summary"));
  for (const text of [finding.status, finding.operation, finding.id, data.runs[finding.run]]) {
    const span = summary.appendChild(document.createElement("span"));
    // A long name may break after a separator, and nowhere else.
    for (const part of text.split(/(?<=[/+])/)) span.append(part, document.createElement("wbr"));
  }
  const evidence = () => finding.evidence.map((index) => data.strings[index]).join("");
  details.addEventListener("toggle", () => details.insertAdjacentHTML("beforeend", evidence()), { once: true });
  summary.addEventListener("click", () => {
    history.replaceState(history.state, "", addressOfForm(details.open ? "" : finding.address));
  });
  return details;
}

function addressOfForm(finding = "") {
  const entries = [...new FormData(form), ["finding", finding]].filter(([, value]) => value);
  return entries.length ? `#findings?${new URLSearchParams(entries)}` : "#findings";
}

function followAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const values = new URLSearchParams(query);
  for (const name of FILTERS) choose(form.elements[name], values.get(name) ?? "");
  filter();
  const index = matches.findIndex((finding) => finding.address === values.get("finding"));
  const section = document.getElementById(place);
  if (index >= 0) {
    showUpTo(index + 1);
    list.children[index].open = true;
    visit(list.children[index].firstChild);
  } else if (history.state?.origin !== undefined) {
    origins[history.state.origin].focus();
  } else if (section) {
    section.querySelector(":scope > .example")?.setAttribute("open", "");
    visit(section);
  }
}

// An address from another report may name what this one lacks, and must then match nothing.
function choose(control, value) {
  control.value = value;
  if (control.value !== value) control.add(new Option(value, value, false, true));
}

function visit(element) {
  element.scrollIntoView();
  element.focus({ preventScroll: true });
}

function formChanged({ target }) {
  // A whole search is one step of the history, and not each letter of it.
  const typing = target.name === "search";
  const change = typing && history.state?.typing ? "replaceState" : "pushState";
  history[change]({ typing }, "", addressOfForm());
  filter();
}

function go(address, origin) {
  history.replaceState({ origin: origins.indexOf(origin) }, "");
  history.pushState(null, "", address);
  followAddress();
}

function listCell(cell) {
  const values = {
    run: cell.closest(".grid").dataset.runs,
    operation: cell.parentElement.cells[0].textContent,
    type: cell.closest("table").rows[0].cells[cell.cellIndex].textContent,
  };
  go(`#findings?${new URLSearchParams(values)}`, cell);
}

function moveInGrid(event) {
  const cell = event.target;
  if (!cell.matches(".grid td") || event.altKey) return;
  const rows = cell.closest("table").rows;
  const [y, x] = [cell.parentElement.rowIndex, cell.cellIndex];
  const places = {
    ArrowUp: [Math.max(y - 1, 1), x],
    ArrowDown: [Math.min(y + 1, rows.length - 1), x],
    ArrowLeft: [y, Math.max(x - 1, 1)],
    ArrowRight: [y, Math.min(x + 1, rows[y].cells.length - 1)],
    Home: [y, 1],
    End: [y, rows[y].cells.length - 1],
  };
  if (event.key in places) rows[places[event.key][0]].cells[places[event.key][1]].focus();
  else if (event.key === "Enter" || event.key === " ") cell.click();
  else return;
  event.preventDefault();
}

// The cell that last had the focus is its grid's one Tab stop.
function keepTabStop({ target }) {
  if (!target.matches(".grid td")) return;
  target.closest("table").querySelector("[tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
}

function showMore() {
  const first = list.childElementCount;
  showUpTo(first + PAGE_SIZE);
  list.children[first].firstChild.focus();
}

function clear() {
  history.pushState(null, "", "#findings");
  followAddress();
  form.elements.search.focus();
}

async function copy(button) {
  const code = button.closest("figure").querySelector("pre");
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from a page that is served without TLS.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function unfold(button) {
  const rest = button.nextElementSibling;
  button.hidden = true;
  rest.hidden = false;
  rest.focus();
}

function clicked(event) {
  const { target } = event;
  const link = target.closest("#answers a");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(link.getAttribute("href"), link);
  } else if (target === more) showMore();
  else if (target.matches("#clear")) clear();
  else if (target.matches(".copy")) copy(target);
  else if (target.matches(".unfold")) unfold(target);
  else if (target.matches(".grid .lists")) listCell(target);
}

fill("cause", data.causes);
// A grid that several runs share filters by all of them at once.
const runs = data.runs.map((label, index) => [[index], label]);
const shared = data.grids.filter(([members]) => members.length > 1);
fill("run", [...runs, ...shared].map(([members, label]) => [members.join(), label]));
for (const name of ["operation", "type", "status"]) {
  const values = [...new Set(findings.map((finding) => finding[name]))].sort();
  fill(name, values.map((value) => [value, value]));
}

form.addEventListener("input", formChanged);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", clicked);
document.addEventListener("keydown", moveInGrid);
document.addEventListener("focusin", keepTabStop);
addEventListener("popstate", followAddress);
followAddress();
