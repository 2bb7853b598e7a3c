// Filters, keyboard movement, links to a cell, and a cell's details.

const byId = (id) => document.getElementById(id);
const matrix = byId("matrix");
const dialog = byId("cell");
const rows = [...matrix.tBodies[0].rows];
const headings = [...matrix.tHead.rows[1].cells];

const bytes = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
const loading = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

function pictures(data, result, findings = result.findings ?? []) {
  const figures = findings.filter((each) => each.where).map((each) => wrongMap(each.where));
  if (result.errors?.bins.length) figures.unshift(errorChart(result.errors, data.inputEdges), histogram(result.errors.histogram, data.ulpEdges));
  if (result.cdf) figures.push(cdfChart(result.cdf));
  return figures.length ? make("div", { class: "pictures" }, figures) : null;
}

const nameOf = (result) => (result.variant ? `${result.check} [${result.variant}]` : result.check);
const share = (done = 0, left = 0) => done.toLocaleString("en") + (left ? ` of ${(done + left).toLocaleString("en")}` : "");

function checksTable(data, results) {
  const line = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  const lines = results.map((result) => {
    const kind = data.kinds[result.status];
    const hasFigures = result.values && !results.some((each) => each.cdf);
    const used = result.budget_used ?? 0;
    return line("td", [
      nameOf(result),
      [make("span", { class: `badge ${kind}`, "aria-hidden": true }, data.marks[kind]), ` ${result.status}`],
      share(result.cases, result.not_run),
      share(result.values, result.unjudged),
      hasFigures ? `${brief(result.max_ulp ?? 0)} ULP` : "",
      !hasFigures ? "" : used > 1000 ? "over 1000×" : used > 2 ? `${brief(used)}×` : `${Math.round(used * 100)}%`,
      result.sensitivity ? `${brief(result.sensitivity * 100)}%` : "",
    ]);
  });
  const head = line("th", ["Check", "Status", "Cases", "Values judged", "Worst error", "Budget used", "Sensitivity"]);
  return make("div", { class: "checks" }, make("table", {}, make("thead", {}, head), make("tbody", {}, lines)));
}

function checkSection(data, result) {
  const remarks = [
    ...(result.known ?? []).map((text) => `Known failure: ${text}`),
    ...(result.stale ?? []).map((text) => `Stale known failure: ${text}`),
    ...(result.notes ?? []),
  ];
  const parts = [
    ...(result.findings ?? []).flatMap((finding) => [
      make("pre", {}, finding.message),
      finding.replay && make("div", { class: "command" }, make("code", {}, finding.replay), make("button", { type: "button" }, "Copy")),
    ]),
    result.message && make(data.kinds[result.status] === "fail" ? "pre" : "p", {}, result.message),
    ...remarks.map((text) => make("p", { class: "muted" }, text)),
    pictures(data, result),
  ].filter((part) => part);
  return parts.length ? make("section", {}, make("h3", {}, nameOf(result)), parts) : null;
}

const linkTo = (cell) => `#cell=${cell.slice(0, 3).map(encodeURIComponent).join("/")}`;

async function followLink() {
  const data = await loading;
  const number = location.hash.startsWith("#cell=") ? data.cells.findIndex((cell) => linkTo(cell) === location.hash) : -1;
  if (number < 0) return dialog.close();
  const [op, backend, dtype, results] = data.cells[number];
  const declared = [...new Set(results.flatMap((result) => result.precision ?? []))];
  byId("cell-title").textContent = `${op} · ${backend} · ${dtype}`;
  byId("cell-body").replaceChildren(
    make("p", { class: "muted" }, `Declared precision: ${declared.join(", ") || "full"}. `, make("a", { href: location.hash }, "Link to this cell")),
    checksTable(data, results),
    ...results.map((result) => checkSection(data, result)).filter((section) => section),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

async function openCell(cell) {
  moveFocus(cell);
  location.hash = linkTo((await loading).cells[cell.dataset.cell]);
}

async function illustrate(finding) {
  if (!finding.open || !finding.dataset.of || finding.dataset.drawn) return;
  finding.dataset.drawn = "yes";
  const data = await loading;
  const cell = data.cells[finding.dataset.of];
  const result = cell[3].find((each) => each.check === finding.dataset.check && data.kinds[each.status] === "fail");
  const link = make("p", {}, make("a", { href: linkTo(cell) }, `Every check of ${cell[0]} in ${cell[2]}`));
  finding.lastElementChild.append(...[pictures(data, result), link].filter((part) => part));
}

// One cell is in the tab order, and the arrow keys move it.
let current = null;
function makeCurrent(cell) {
  current?.setAttribute("tabindex", -1);
  current = cell;
  if (!cell) return;
  const { backend, dtype } = headings[cell.cellIndex].dataset;
  const status = byId("status").querySelector(`[value=${cell.classList[0]}]`).textContent;
  cell.setAttribute("tabindex", 0);
  cell.setAttribute("aria-label", `${cell.parentNode.cells[0].textContent}, ${backend}, ${dtype}: ${status}`);
}

function moveFocus(cell) {
  makeCurrent(cell);
  cell.focus();
}

const isShown = (cell) => cell?.dataset.cell && !cell.parentNode.hidden && !headings[cell.cellIndex].hidden;

matrix.addEventListener("keydown", (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step && event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  if (!step) return openCell(current);
  let [row, column] = [current.parentNode.sectionRowIndex, current.cellIndex];
  let next;
  do next = rows[(row += step[0])]?.cells[(column += step[1])];
  while (next && !isShown(next));
  if (next) moveFocus(next);
});

const hiddenColumns = document.head.appendChild(make("style", {}));
function filter() {
  const [search, status, backend, dtype] = ["search", "status", "backend", "dtype"].map((id) => byId(id).value);
  for (const heading of headings.slice(1)) {
    heading.hidden = Boolean((backend && heading.dataset.backend !== backend) || (dtype && heading.dataset.dtype !== dtype));
  }
  for (const group of [...matrix.tHead.rows[0].cells].slice(1)) {
    const count = headings.filter((each) => !each.hidden && each.dataset.backend === group.dataset.backend).length;
    [group.hidden, group.colSpan] = [!count, count || 1];
  }
  const hidden = headings.filter((each) => each.hidden).map((each) => `#matrix tbody td:nth-child(${each.cellIndex + 1})`);
  hiddenColumns.textContent = hidden.length ? `${hidden} { display: none }` : "";
  const counts = (cell, i) => cell.dataset.cell && !headings[i].hidden && (!status || cell.classList.contains(status));
  const words = search.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(words) || ![...row.cells].some(counts);
  const shown = rows.filter((row) => !row.hidden);
  byId("shown").value = `${shown.length} of ${rows.length} ops`;
  if (!isShown(current)) makeCurrent([...(shown[0]?.cells ?? [])].find(isShown));
}

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.cell) openCell(target);
  if (target === dialog && !getSelection().toString() && lastPress < dialog.getBoundingClientRect().left) dialog.close();
  if (target.matches(".command button")) {
    getSelection().selectAllChildren(target.previousSibling);
    const copied = await navigator.clipboard?.writeText(target.previousSibling.textContent).then(() => true, () => false);
    target.textContent = copied ? "Copied" : "Selected";
  }
});
let lastPress = 0;
dialog.addEventListener("pointerdown", (event) => (lastPress = event.clientX));
dialog.addEventListener("close", () => {
  if (location.hash.startsWith("#cell=") && !dialog.open) history.pushState(null, "", location.pathname + location.search);
});
byId("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("toggle", ({ target }) => target.matches(".finding") && illustrate(target), true);
addEventListener("hashchange", followLink);

filter();
followLink();
document.querySelectorAll(".finding[open]").forEach(illustrate);
