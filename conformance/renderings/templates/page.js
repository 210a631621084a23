"use strict";
// Filters and lists the findings. page.py has already done the analysis and the escaping.

const PAGE_SIZE = 50;
const data = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form");
const list = document.getElementById("list");
const more = document.getElementById("more");

const findings = data.rows.map(([cause, run, ...indices]) => {
  const [operation, type, id, diagnosis, status, ...evidence] = indices.map((i) => data.strings[i]);
  const text = `${id} ${diagnosis}`.toLowerCase();
  return { cause, run, operation, type, id, diagnosis, status, evidence, text };
});
let matches = [];

function fill(name, options) {
  const choices = [["", "all"], ...options];
  form.elements[name].append(...choices.map(([value, label]) => new Option(label, value)));
}

function filter() {
  const { search, run, ...exact } = Object.fromEntries(new FormData(form));
  const wanted = Object.entries(exact).filter(([, value]) => value);
  const runs = run && run.split(",").map(Number);
  const needle = search.trim().toLowerCase();
  matches = findings.filter(
    (finding) =>
      wanted.every(([name, value]) => String(finding[name]) === value) &&
      (!runs || runs.includes(finding.run)) &&
      finding.text.includes(needle),
  );
  list.replaceChildren();
  showMore();
}

function showMore() {
  const start = list.childElementCount;
  list.append(...matches.slice(start, start + PAGE_SIZE).map(row));
  more.hidden = list.childElementCount === matches.length;
  const [shown, matching] = [list.childElementCount, matches.length].map((n) => n.toLocaleString("en"));
  document.getElementById("shown").textContent = matches.length
    ? `Showing ${shown} of ${matching}`
    : "No findings";
}

function row(finding) {
  const details = document.createElement("details");
  const summary = details.appendChild(document.createElement("summary"));
  for (const text of [finding.status, finding.operation, finding.id, data.runs[finding.run]]) {
    summary.appendChild(document.createElement("span")).textContent = text;
  }
  const expand = () => details.insertAdjacentHTML("beforeend", finding.evidence.join(""));
  details.addEventListener("toggle", expand, { once: true });
  return details;
}

function select(values) {
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  filter();
  document.getElementById("findings").scrollIntoView();
}

function selectCell(cell) {
  select({
    run: cell.closest(".grid").dataset.runs,
    operation: cell.parentElement.cells[0].textContent,
    type: cell.closest("table").rows[0].cells[cell.cellIndex].textContent,
  });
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

fill("cause", data.causes.entries());
// A grid that several runs share filters by all of them at once.
const runs = data.runs.map((label, index) => [[index], label]);
const shared = data.grids.filter(([members]) => members.length > 1);
fill("run", [...runs, ...shared].map(([members, label]) => [members.join(), label]));
for (const name of ["operation", "type", "status"]) {
  const values = [...new Set(findings.map((finding) => finding[name]))].sort();
  fill(name, values.map((value) => [value, value]));
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target === more) showMore();
  else if (target.matches("#clear")) select({});
  else if (target.matches(".copy")) copy(target);
  else if (target.matches("[data-cause]")) select({ cause: target.dataset.cause });
  else if (target.matches(".grid td button")) selectCell(target.parentElement);
});
filter();
