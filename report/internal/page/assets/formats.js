// @ts-check
// Copies a table as it is shown, sorted and filtered, as CSV, Markdown or LaTeX. It uses copies, of copy.js.
"use strict";

/** @typedef {{text: string, low: string, high: string, note: string}} Cell */
/** @typedef {{name: string, kind: string, cells: Cell[]}} Column kind is "number", "prose" or "" */

/**
 * Puts a text on one line, since a spreadsheet splits what is pasted at every tab and line break.
 * @type {(text: string | null | undefined) => string}
 */
const oneLine = (text) => (text ?? "").replace(/[\s\p{Cc}]+/gu, " ").trim();

/** @type {(table: HTMLTableElement) => HTMLTableRowElement[]} */
const shownRows = (table) => [...table.tBodies[0].rows].filter((row) => !row.hidden);

/** @type {(cell: HTMLTableCellElement) => Cell} */
function readCell(cell) {
  const text = oneLine([...cell.childNodes].map((node) => (node instanceof Text ? node.data : "")).join(""));
  const bounds = /** @type {HTMLElement | null} */ (cell.querySelector("[data-low]"));
  const notes = [...cell.children].filter((child) => child !== bounds).map((child) => oneLine(child.textContent));
  return {
    text: cell.matches(".number") ? text.replace(/^–$/, "").replaceAll("−", "-") : text,
    low: bounds?.dataset.low ?? "",
    high: bounds?.dataset.high ?? "",
    note: notes.join("; "),
  };
}

/**
 * Returns a table's columns of text and figures.
 * @type {(table: HTMLTableElement) => Column[]}
 */
const readColumns = (table) =>
  [...table.querySelectorAll("th")].map((heading) => ({
    name: oneLine(heading.textContent),
    kind: ["number", "prose"].find((kind) => heading.classList.contains(kind)) ?? "",
    cells: shownRows(table).map((row) => readCell(row.cells[heading.cellIndex])),
  }));

/** @type {(cell: Cell) => string} */
function inWords({ text, low, high, note }) {
  const more = [low && `${low} to ${high}`, note].filter(Boolean).join("; ");
  return text && more ? `${text} (${more})` : text || more;
}

{
  /** @type {(columns: string[][]) => string[][]} */
  const byRow = (columns) => columns[0].map((_, i) => columns.map((column) => column[i]));

  /** @type {(columns: Column[], escape: (text: string) => string) => string[][]} */
  const escapedRows = (columns, escape) =>
    byRow(columns.map(({ name, cells }) => [name, ...cells.map(inWords)].map(escape)));

  /**
   * An apostrophe keeps a spreadsheet from running a formula, also where its locale splits at semicolons.
   * @type {(text: string) => string}
   */
  const csvText = (text) => text && `"${text.replace(/(^|;)(?="?[=+\-@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;

  /** @type {(text: string) => string} */
  const csvFigure = (text) => (/^[+-]?\$?[\d,]+(\.\d+)?%?$/.test(text) ? text.replace(/[+,]/g, "") : csvText(text));

  /**
   * The bounds of a figure and its note get columns of their own, so that the figures stay numbers.
   * @type {(column: Column) => string[][]}
   */
  const csvColumns = ({ name, kind, cells }) => {
    if (kind !== "number") {
      return [[name, ...cells.map(inWords)].map(csvText)];
    }
    return /** @type {const} */ (["text", "low", "high", "note"])
      .filter((part) => part === "text" || cells.some((cell) => cell[part]))
      .map((part) => [csvText(part === "text" ? name : `${name} ${part}`), ...cells.map((c) => csvFigure(c[part]))]);
  };

  /** @type {Record<string, string>} */
  const latexFor = {
    "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "|": "\\textbar{}",
    "<": "\\textless{}", ">": "\\textgreater{}", '"': "''", "`": "\\textasciigrave{}",
    "[": "{[}", "]": "{]}", "*": "{*}", // each would be an argument of the line break before it
    "−": "$-$", "×": "$\\times$", "±": "$\\pm$", "→": "$\\to$", "≤": "$\\le$", "≥": "$\\ge$",
  };

  /** @type {(text: string) => string} */
  const latexText = (text) =>
    text
      .replace(/(?<=^|[ (])-(?=\d)/g, "−")
      .replace(/[\\~^|<>"`[\]*−×±→≤≥{}$&#_%]|-(?=-)/g, (c) => latexFor[c] ?? (c === "-" ? "-{}" : `\\${c}`));

  /** @type {Record<string, (columns: Column[]) => string[]>} */
  const formats = {
    csv: (columns) => byRow(columns.flatMap(csvColumns)).map((row) => row.join(",")),
    markdown: (columns) => {
      const [head, ...body] = escapedRows(columns, (text) => text.replace(/[\\`*_[\]<>|&~$]/g, "\\$&"));
      const rule = columns.map(({ kind }) => (kind === "number" ? "---:" : "---"));
      return [head, rule, ...body].map((row) => `| ${row.join(" | ")} |`);
    },
    latex: (columns) => {
      const [head, ...body] = escapedRows(columns, latexText).map((row) => `${row.join(" & ")} \\\\`);
      const layout = columns.map(({ kind }) => ({ number: "r", prose: "p{0.3\\linewidth}" })[kind] ?? "l").join("");
      return [`\\begin{tabular}{${layout}}`, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}"];
    },
  };

  for (const button of /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("[data-format]"))) {
    const table = /** @type {HTMLTableElement} */ (button.closest(".table")?.querySelector("table"));
    const all = table.tBodies[0].rows.length;
    copies(
      button,
      () => `${formats[button.dataset.format ?? ""](readColumns(table)).join("\n")}\n`,
      () => (shownRows(table).length < all ? `Copied ${shownRows(table).length} of ${all} rows` : "Copied"),
    );
  }
}
