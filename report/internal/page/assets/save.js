// @ts-check
// Saves a chart, or the shapes in a table's rows, as an SVG file that needs nothing of the page.
// It uses the readers of formats.js.
"use strict";

{
  const MARGIN = 16;
  const GAP = 16;
  const LINE = 17;
  const FONT_SIZE = 12;
  const WIDEST_COLUMN = 280;
  const SHAPES_WIDTH = 300;
  const STYLES = [
    "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap",
    "opacity", "font-size", "font-weight", "text-anchor", "dominant-baseline", "overflow",
  ];

  /** @type {(name: string) => string} */
  const variable = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

  /** @type {(name: string, attributes: Record<string, string | number>, text?: string) => Element} */
  const element = (name, attributes, text = "") => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) {
      made.setAttribute(key, String(value));
    }
    made.textContent = text;
    return made;
  };

  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  ruler.font = `600 ${FONT_SIZE}px ${variable("sans")}`; // bold, which leaves room for another reader's font

  /** @type {(text: string) => number} */
  const widthOf = (text) => Math.ceil(ruler.measureText(text).width);

  /**
   * Breaks a text into lines: between words, and within one that is wider than a line.
   * @type {(text: string, width: number) => string[]}
   */
  const wrap = (text, width) => {
    const lines = [""];
    for (const piece of text.split(/(?<= )/).flatMap((word) => (widthOf(word) > width ? [...word] : [word]))) {
      const longer = lines[lines.length - 1] + piece;
      if (widthOf(longer.trimEnd()) > width) {
        lines.push(piece);
      } else {
        lines[lines.length - 1] = longer;
      }
    }
    return lines.map((line) => line.trimEnd());
  };

  /**
   * Copies a drawing, with what the style sheets give each of its elements as attributes.
   * @type {(drawing: Element, place: Record<string, number>) => Element}
   */
  const withStyles = (drawing, place) => {
    const copy = /** @type {Element} */ (drawing.cloneNode(true));
    const copies = [copy, ...copy.querySelectorAll("*")];
    for (const [i, original] of [drawing, ...drawing.querySelectorAll("*")].entries()) {
      const style = getComputedStyle(original);
      for (const name of STYLES) {
        copies[i].setAttribute(name, style.getPropertyValue(name));
      }
      for (const name of ["class", "style", "aria-hidden", "font-family"]) {
        copies[i].removeAttribute(name);
      }
    }
    copy.querySelectorAll("style, [aria-label=tip]").forEach((unwanted) => unwanted.remove());
    Object.entries(place).forEach(([name, value]) => copy.setAttribute(name, String(value)));
    return copy;
  };

  /** A picture that grows downward. */
  class Picture {
    /** @param {number} width */
    constructor(width) {
      this.width = width;
      this.y = 0;
      this.body = element("g", { transform: `translate(${MARGIN} ${MARGIN})`, fill: variable("ink") });
    }

    /** @type {(lines: string[], x: number, top: number, style?: Record<string, string | number>) => void} */
    write(lines, x, top, style = {}) {
      for (const [i, line] of lines.entries()) {
        this.body.append(element("text", { x, y: top + i * LINE + FONT_SIZE + 1, ...style }, line));
      }
    }

    /** @type {(text: string, style: Record<string, string | number>) => void} */
    paragraph(text, style) {
      const lines = text ? wrap(text, this.width) : [];
      this.write(lines, 0, this.y, style);
      this.y += lines.length * LINE;
    }

    /** @type {(legend: Element | null | undefined) => void} */
    legend(legend) {
      for (const key of legend?.querySelectorAll("i") ?? []) {
        const [fill, middle] = [getComputedStyle(key).backgroundColor, this.y + LINE / 2];
        const lines = wrap(oneLine(key.parentElement?.textContent), this.width - GAP);
        this.body.append(
          key.matches(".upright")
            ? element("rect", { x: 4, y: middle - 6, width: 2, height: 12, fill })
            : element("circle", { cx: 5, cy: middle, r: 4.5, fill }),
        );
        this.write(lines, GAP, this.y);
        this.y += lines.length * LINE;
      }
    }

    /** @type {(title: string) => string} */
    file(title) {
      const [width, height] = [this.width + 2 * MARGIN, this.y + 2 * MARGIN];
      const svg = element("svg", {
        width, height, viewBox: `0 0 ${width} ${height}`, "font-family": variable("sans"), "font-size": FONT_SIZE,
      });
      svg.append(element("title", {}, title), element("rect", { width, height, fill: variable("card") }), this.body);
      return new XMLSerializer().serializeToString(svg).replace(/[\p{Cc}\ufffe\uffff]/gu, " "); // XML allows none
    }
  }

  /** @typedef {{width: number, draw: (on: Picture) => void}} Content */

  /** @type {(chart: SVGSVGElement) => Content} */
  const chartContent = (chart) => ({
    width: chart.viewBox.baseVal.width,
    draw(on) {
      on.body.append(withStyles(chart, { y: on.y }));
      on.y += chart.viewBox.baseVal.height;
    },
  });

  /** @type {(table: HTMLTableElement) => Content} */
  const tableContent = (table) => {
    const rows = [table.rows[0], ...shownRows(table)];
    const textColumns = readColumns(table);
    let width = 0;
    const columns = [...table.rows[0].cells].map((heading) => {
      const column = heading.matches(".marks") ? undefined : textColumns.shift();
      const texts = column ? [column.name, ...column.cells.map(inWords)] : [];
      const room = column ? Math.min(Math.max(...texts.map(widthOf)), WIDEST_COLUMN) : SHAPES_WIDTH + 2 * GAP;
      const x = width;
      width += room + GAP;
      return { x, room, isNumber: column?.kind === "number", lines: texts.map((text) => wrap(text, room)) };
    });
    return {
      width: width - GAP,
      draw(on) {
        for (const [i, row] of rows.entries()) {
          const height = LINE * Math.max(...columns.map(({ lines }) => lines[i]?.length ?? 1)) + 10;
          for (const [j, { x, room, isNumber, lines }] of columns.entries()) {
            const shapes = row.cells[j].querySelector("svg");
            if (shapes) {
              on.body.append(withStyles(shapes, { x: x + GAP, y: on.y, width: SHAPES_WIDTH, height }));
            } else {
              const style = { "text-anchor": isNumber ? "end" : "start", fill: variable(i ? "ink" : "soft") };
              on.write(lines[i], isNumber ? x + room : x, on.y + (height - LINE * lines[i].length) / 2, style);
            }
          }
          on.y += height;
          on.body.append(element("line", { x2: on.width, y1: on.y, y2: on.y, stroke: variable(i ? "rule" : "soft") }));
        }
      },
    };
  };

  /** @type {(inner: Element) => string} */
  const titleOf = (inner) => {
    const part = inner.parentElement?.closest(".part, section");
    const own = oneLine(part?.querySelector(":scope > :is(h1, h2, h3, summary)")?.textContent);
    return part ? [titleOf(part), own].filter(Boolean).join(": ") : "";
  };

  /**
   * Draws what a frame holds, under all that a reader needs who has never seen the page.
   * @type {(frame: Element) => {title: string, svg: string}}
   */
  const render = (frame) => {
    const [table, part] = [frame.querySelector("table"), frame.closest(".part, section")];
    const chart = /** @type {SVGSVGElement} */ (frame.querySelector("[data-chart] > svg"));
    const title = table ? titleOf(frame) : oneLine(chart.ariaLabel);
    const content = table ? tableContent(table) : chartContent(chart);
    const picture = new Picture(content.width);
    const warnings = [
      ...document.querySelectorAll(".banner b"), frame.closest(".estimates")?.querySelector(".badge"),
      frame.querySelector("output"),
    ].map((warning) => oneLine(warning?.textContent));
    picture.paragraph(title, { "font-weight": 600 });
    picture.paragraph(oneLine(part?.querySelector(":scope > .caption")?.textContent), { fill: variable("soft") });
    picture.paragraph(oneLine(warnings.join(" ")), { fill: variable("unsure") });
    picture.y += LINE / 2;
    picture.legend((table ? part : frame)?.querySelector(":scope > .legend"));
    content.draw(picture);
    for (const note of part?.querySelectorAll(":scope > .notes > li") ?? []) {
      picture.paragraph(oneLine(note.textContent), { fill: variable("soft") });
    }
    return { title, svg: picture.file(title) };
  };

  for (const button of document.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => {
      document.documentElement.classList.add("light"); // a file is for a paper or a slide, whatever this screen shows
      const { title, svg } = render(/** @type {Element} */ (button.closest(".table, figure")));
      document.documentElement.classList.remove("light");
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
      link.download = `${(title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"]).join("-").slice(0, 80)}.svg`;
      link.click();
    });
  }
}
