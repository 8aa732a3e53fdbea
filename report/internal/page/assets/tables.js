// @ts-check
// Sorts and filters tables.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Hides the items that lack a word of the query or fail a test, and says so in words that are printed too.
 * @param {HTMLElement[]} items
 * @param {Element} filters holds the query, any menus and the output
 * @param {string} noun
 * @param {(item: HTMLElement) => boolean} [passes]
 */
function filterItems(items, filters, noun, passes = () => true) {
  const query = filters.querySelector("input")?.value.trim() ?? "";
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of items) {
    const text = words.length ? (item.textContent ?? "").toLowerCase() : "";
    item.hidden = !passes(item) || !words.every((word) => text.includes(word));
  }
  const menus = [...filters.querySelectorAll("select")].filter((menu) => menu.value && menu.name !== "order");
  const by = [query && `“${query}”`, ...menus.map((menu) => `the ${menu.name} ${menu.value}`)].filter(Boolean);
  const shown = items.filter((item) => !item.hidden).length;
  const output = /** @type {HTMLOutputElement} */ (filters.querySelector("output"));
  output.value = by.length ? `Filtered by ${by.join(" and ")}: ${shown} of ${items.length} ${noun}.` : "";
}

/**
 * Applies controls whenever they change, and when Back or a reload fills them in again, which fires no input.
 * @param {Element} controls
 * @param {() => void} apply
 */
function follow(controls, apply) {
  controls.addEventListener("input", apply);
  addEventListener("pageshow", () => setTimeout(apply));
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
  const filters = frame.querySelector(".filters");
  if (filters) {
    follow(filters, () => filterItems([...table.tBodies[0].rows], filters, "rows"));
  }
}
