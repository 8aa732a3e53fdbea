// @ts-check
// Draws each chart with Observable Plot, as SVG in the style sheet's colours. The types mirror doc/chart.go.
"use strict";

/** @typedef {"numbers" | "dollars" | "points" | "gain" | "percent"} Unit */
/** @typedef {{label: string, unit: Unit, log?: boolean, zero?: boolean}} Axis */
/** @typedef {{x: number, y: number, low: number, high: number, label?: string, tip: string}} Point */
/** @typedef {{class: string, join?: "linear" | "step-after", points: Point[]}} Curve */
/** @typedef {{label: string, class: string, y: number, low: number, high: number}} Level */
/** @typedef {{title: string, x: Axis, y: Axis, curves: Curve[], levels?: Level[], diagonal?: boolean}} Chart */

{
  const { Plot, d3 } = /** @type {any} */ (window);

  /** @type {Record<Unit, (value: number) => string>} */
  const formats = {
    numbers: d3.format(",.6~r"),
    dollars: (value) => d3.format(value % 1 ? "$,.2f" : "$,.0f")(value).replace(/^\$0\.00$/, d3.format("$.2~r")(value)),
    points: (value) => d3.format(".4~r")(100 * value),
    gain: (value) => (value ? d3.format("+.4~r")(100 * value) : "0"),
    percent: d3.format(".0%"),
  };

  /** @type {(name: string) => string} */
  const colour = (name) => `var(--${name || "soft"})`;

  /** @type {(value: {low: number, high: number}) => boolean} */
  const isBounded = ({ low, high }) => low !== high;

  /** @type {(level: Level) => unknown[]} */
  const levelMarks = (level) => {
    const tone = colour(level.class);
    return [
      Plot.rect([level].filter(isBounded), { y1: "low", y2: "high", fill: tone, fillOpacity: 0.1 }),
      Plot.ruleY([level.y], { stroke: tone, strokeWidth: 1.5 }),
      Plot.text([level], { y: "y", text: "label", fill: tone, fontWeight: 600, frameAnchor: "left", dx: 6, dy: -10 }),
    ];
  };

  /** @type {(curve: Curve) => unknown[]} */
  const curveMarks = ({ points, join, class: name }) => {
    const tone = colour(name);
    return [
      Plot.ruleX(points.filter(isBounded), {
        x: "x", y1: "low", y2: "high", stroke: tone, strokeWidth: 2, strokeOpacity: 0.35,
      }),
      join && Plot.line(points, { x: "x", y: "y", curve: join, stroke: tone, strokeWidth: 2 }),
      join !== "step-after" && Plot.dot(points, { x: "x", y: "y", fill: tone, r: join ? 3 : 4.5 }),
    ];
  };

  /** @type {(axis: Axis, chart: Chart) => object} */
  const scale = (axis, chart) => ({
    label: axis.label,
    labelArrow: "none",
    type: axis.log ? "log" : "linear",
    zero: axis.zero,
    domain: chart.diagonal ? [0, 1] : undefined,
    tickFormat: formats[axis.unit],
    tickSize: 0,
    tickPadding: 8,
  });

  /**
   * Removes each label that would cover an earlier one. Its point keeps its tip.
   * @param {Element} plot
   */
  const thinLabels = (plot) => {
    /** @type {DOMRect[]} */
    const taken = [];
    for (const label of plot.querySelectorAll(".labels text")) {
      const box = label.getBoundingClientRect();
      if (taken.some((t) => box.left < t.right && t.left < box.right && box.top < t.bottom && t.top < box.bottom)) {
        label.remove();
      } else {
        taken.push(box);
      }
    }
  };

  /** @type {(frame: HTMLElement, width: number) => void} */
  const draw = (frame, width) => {
    /** @type {Chart} */
    const chart = JSON.parse(frame.dataset.chart ?? "");
    const points = chart.curves.flatMap((curve) => curve.points);
    const labelled = points.filter((point) => point.label);
    const middle = d3.mean(d3.extent(points, (/** @type {Point} */ point) => point.x));
    const labels = {
      x: "x", y: "y", text: "label", fill: colour("ink"), lineWidth: 14, textOverflow: "ellipsis", className: "labels",
    };
    const plot = Plot.plot({
      width,
      height: chart.diagonal ? Math.min(width * 0.85, 380) : 320,
      marginLeft: 46,
      marginRight: 18,
      marginTop: 30,
      marginBottom: 44,
      ariaLabel: chart.title,
      x: {
        ...scale(chart.x, chart),
        inset: labelled.length ? 14 : 0,
        labelAnchor: "center",
        labelOffset: 40,
        ticks: chart.x.log ? [...new Set(points.map((point) => point.x))] : Math.max(width / 110, 3),
      },
      y: { ...scale(chart.y, chart), ticks: 5, nice: true, grid: true },
      marks: [
        chart.diagonal && Plot.line([[0, 0], [1, 1]], { stroke: colour(""), strokeWidth: 1, strokeDasharray: "3 4" }),
        chart.y.zero && Plot.ruleY([0]),
        chart.levels?.map(levelMarks),
        chart.curves.map(curveMarks),
        Plot.text(labelled.filter((point) => point.x <= middle), { ...labels, textAnchor: "start", dx: 9 }),
        Plot.text(labelled.filter((point) => point.x > middle), { ...labels, textAnchor: "end", dx: -9 }),
        Plot.tip(points, Plot.pointer({ x: "x", y: "y", title: "tip", fontSize: 12, lineWidth: 30 })),
      ].flat(2).filter(Boolean),
    });
    frame.replaceChildren(plot);
    thinLabels(plot);
  };

  for (const frame of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-chart]"))) {
    let drawn = 0;
    const fit = () => {
      if (frame.clientWidth && frame.clientWidth !== drawn) {
        drawn = frame.clientWidth;
        draw(frame, drawn);
      }
    };
    fit();
    addEventListener("resize", fit);
  }
}
