"use strict";
// The page is complete without this script, which adds sorting, filtering, hints and saving.
const FEWEST_ROWS_TO_FILTER = 25;
const collator = new Intl.Collator("en", { numeric: true });

// Numbers sort highest first, text from A. A second click reverses. Undefined numbers stay last.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isText = heading.classList.contains("text");
  const before = heading.getAttribute("aria-sort");
  const sign = (before ? before === "descending" : isText) ? 1 : -1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isText ? cell.textContent : Number(cell.dataset.value) };
  });
  keyed.sort((a, b) =>
    isText ? sign * collator.compare(a.key, b.key) : isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

function addFilter(table) {
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  box.setAttribute("aria-label", "Filter rows");
  box.addEventListener("input", () => {
    const words = box.value.normalize().toLowerCase().split(/\s+/);
    for (const row of table.tBodies[0].rows) {
      const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").normalize().toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
  table.parentNode.before(box);
}

function save(button) {
  const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
for (const button of document.querySelectorAll("[data-save]")) button.addEventListener("click", () => save(button));
for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length >= FEWEST_ROWS_TO_FILTER) addFilter(table);
}
// On paper, a folded table is left out only where a plot stands for it.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("section:not(:has(figure)) details")) fold.open = true;
});
for (const mark of document.querySelectorAll(".role-mark > [aria-label]")) {
  const hint = document.createElementNS(mark.namespaceURI, "title");
  hint.textContent = mark.getAttribute("aria-label");
  mark.append(hint);
}
