// @ts-check
// Sorts and filters tables.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Hides the items that lack a word of the query or fail a test, and says how many are left.
 * @param {HTMLElement[]} items
 * @param {string} query
 * @param {HTMLOutputElement} output
 * @param {(item: HTMLElement) => boolean} [passes]
 */
function filterItems(items, query, output, passes = () => true) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of items) {
    const text = words.length ? (item.textContent ?? "").toLowerCase() : "";
    item.hidden = !passes(item) || !words.every((word) => text.includes(word));
  }
  const shown = items.filter((item) => !item.hidden).length;
  output.value = shown < items.length ? `${shown} of ${items.length}` : "";
}

/**
 * Sorts by a column: figures highest first and text from A, then the other way. Cells without a figure stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const numeric = heading.classList.contains("number");
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
  const sign = ascending ? 1 : -1;
  for (const other of table.querySelectorAll("th")) {
    other.ariaSort = null;
  }
  heading.ariaSort = ascending ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].sort((a, b) => {
    const [first, second] = [a.cells[heading.cellIndex], b.cells[heading.cellIndex]];
    if (!numeric) {
      return sign * collator.compare(first.textContent ?? "", second.textContent ?? "");
    }
    const [x, y] = [first.dataset.key, second.dataset.key];
    return x && y ? sign * (Number(x) - Number(y)) : Number(!x) - Number(!y);
  });
  table.tBodies[0].append(...rows);
}

for (const frame of document.querySelectorAll(".table")) {
  const table = /** @type {HTMLTableElement} */ (frame.querySelector("table"));
  for (const heading of table.querySelectorAll("th")) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  const input = frame.querySelector("input");
  const output = /** @type {HTMLOutputElement} */ (frame.querySelector("output"));
  input?.addEventListener("input", () => filterItems([...table.tBodies[0].rows], input.value, output));
}
