"use strict";
// The page is complete without this script, which adds sorting, filtering, copying, saving and hints.
const collator = new Intl.Collator("en", { numeric: true });
const reportTitle = document.title;
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const plain = (text) => text.normalize().toLowerCase();

// Numbers sort highest first, text from A. A second click reverses. Undefined numbers stay last.
function sortBy(heading) {
  const table = heading.closest("table");
  const isText = heading.classList.contains("text");
  const before = heading.getAttribute("aria-sort");
  const sign = (before ? before === "descending" : isText) ? 1 : -1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isText ? cell.textContent : Number(cell.dataset.value) };
  });
  const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * ((a > b) - (a < b));
  keyed.sort((a, b) => (isText ? sign * collator.compare(a.key, b.key) : byNumber(a.key, b.key)));
  table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
  scrollBy(0, Math.min(table.getBoundingClientRect().top, 0));
}

function filter(box) {
  const words = plain(box.value).split(/\s+/);
  const rows = all("tbody tr", box.closest(".grid"));
  for (const row of rows) {
    const text = plain(all(".text", row).map((cell) => cell.textContent).join(" "));
    row.hidden = !words.every((word) => text.includes(word));
  }
  const [shown, total] = [rows.filter((row) => !row.hidden), rows].map((each) => each.length.toLocaleString("en"));
  box.nextElementSibling.value = box.value ? `${shown} of ${total} rows` : `${total} rows`;
}

async function copy(button) {
  const signature = button.nextElementSibling;
  getSelection().selectAllChildren(signature);
  try {
    await navigator.clipboard.writeText(signature.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: press Ctrl+C or ⌘C";
  }
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
}

function save(button) {
  const svg = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
}

// The style sheet shows the view that holds the target. This names it, unfolds the target and marks a topic's rows.
function arrive() {
  const target = document.getElementById(location.hash.slice(1));
  const view = target?.closest("article:not(#overview)");
  document.title = view ? `${view.querySelector("h1").textContent} · ${reportTitle}` : reportTitle;
  for (const open of all(":popover-open")) open.hidePopover();
  for (const row of all("tr.chosen")) row.classList.remove("chosen");
  if (!target) return;
  for (const row of all(`tr[data-topics~="${CSS.escape(target.id)}"]`)) row.classList.add("chosen");
  const fold = target.closest("details:not([open])");
  if (fold) {
    fold.open = true;
    target.scrollIntoView();
  }
}

// A table that is too wide says so. One that fits needs no box, so its headings can stay in sight.
const widths = new ResizeObserver((entries) => {
  const boxes = entries.filter((each) => each.contentRect.width).map(({ target }) => target.querySelector(".scroll"));
  const fitting = boxes.map((box) => box.firstElementChild.offsetWidth <= box.parentNode.clientWidth);
  requestAnimationFrame(() =>
    boxes.forEach((box, at) => {
      box.classList.toggle("fits", fitting[at]);
      box.previousElementSibling.hidden = fitting[at];
      box.tabIndex = fitting[at] ? -1 : 0;
    }));
});
for (const grid of all(".grid")) widths.observe(grid);

addEventListener("click", ({ target }) => {
  if (target.closest("thead th:not(.sign)")) sortBy(target.closest("th"));
  else if (target.matches("[data-copy]")) copy(target);
  else if (target.matches("[data-save]")) save(target);
  else if (target.matches(".menu a")) target.parentNode.hidePopover();
});
addEventListener("input", ({ target }) => filter(target));
addEventListener("hashchange", arrive);
arrive();
for (const mark of all(".role-mark > [aria-label]")) {
  const hint = document.createElementNS(mark.namespaceURI, "title");
  hint.textContent = mark.getAttribute("aria-label");
  mark.append(hint);
}
