"use strict";
// The pictures, as SVG. Text only ever enters the page as text nodes.

function make(tag, attributes, ...children) {
  const isSvg = ["svg", "line", "rect", "circle", "path", "text"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child));
  return node;
}

function brief(number) {
  const size = Math.abs(number);
  if (size !== 0 && (size >= 1e5 || size < 1e-3)) return number.toExponential(1).replace(".0", "").replace("+", "");
  return String(Number(number.toPrecision(3)));
}

const PLOT = { width: 380, height: 170, left: 40, right: 368, top: 10, bottom: 146 };
const across = (share) => PLOT.left + share * (PLOT.right - PLOT.left);
const up = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);

function figure(title, caption, ...marks) {
  const svg = make("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": title }, ...marks);
  return make("figure", {}, make("figcaption", {}, make("strong", {}, title), caption), svg);
}

const level = (share, label) => [
  make("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: up(share), y2: up(share) }),
  make("text", { x: PLOT.left - 5, y: up(share) + 3, "text-anchor": "end" }, label),
];
const tick = (share, label) => make("text", { x: across(share), y: PLOT.bottom + 15, "text-anchor": "middle" }, label);

function errorChart(errors, edges) {
  const { bins, ulps, allowed } = errors;
  const first = bins[0];
  const count = bins.at(-1) - first + 1;
  const decades = Math.max(2, Math.ceil(Math.log10(Math.max(...ulps, Math.min(Math.max(...allowed), 1e4)) * 1.2)) + 1);
  const height = (value) => Math.min(1, Math.max(0, (Math.log10(Math.max(value, 0.1)) + 1) / decades));
  const marks = [];
  for (let d = 0; d <= decades; d += Math.ceil(decades / 5)) marks.push(...level(d / decades, brief(10 ** (d - 1))));
  const step = Math.ceil(count / 8);
  const zero = edges.indexOf(0);
  for (let edge = Math.max(first - 1, 0); edge < Math.min(first + count, edges.length); edge++) {
    if ((edge - zero) % step === 0) marks.push(tick((edge + 1 - first) / count, brief(edges[edge])));
  }
  const steps = bins.map((bin, i) => {
    const [start, end] = [across((bin - first) / count), across((bin + 1 - first) / count)];
    return `${bins[i - 1] === bin - 1 ? "L" : "M"}${start} ${up(height(allowed[i]))}H${end}`;
  });
  marks.push(make("path", { class: "allowed", d: steps.join("") }));
  bins.forEach((bin, i) => {
    const [x, y] = [across((bin + 0.5 - first) / count), up(height(ulps[i]))];
    marks.push(
      errors.wrong_bins.includes(bin)
        ? make("path", { class: "wrong", d: `M${x} ${y - 4.5}l4 7h-8z` })
        : make("circle", { class: "right", cx: x, cy: y, r: 2.3 }),
    );
  });
  const against = errors.against === "wanted" ? "the true result" : errors.against;
  return figure(`Error in ULPs against ${against}`, "Worst per range. Dashes: budget. ▲: wrong.", marks);
}

function histogram(shares, edges) {
  const marks = [0, 0.5, 1].flatMap((share) => level(share * 0.9, `${share * 100}%`));
  shares.forEach((share, i) => {
    const [x, width] = [across(i / shares.length) + 2, across(1 / shares.length) - PLOT.left - 4];
    const tall = share ? Math.max(PLOT.bottom - up(share * 0.9), 1.5) : 0;
    marks.push(make("rect", { class: "right", x, width, y: PLOT.bottom - tall, height: tall, rx: 1.5 }));
    const label = share < 0.001 ? "<0.1" : brief(share * 100);
    if (share) marks.push(make("text", { x: x + width / 2, y: PLOT.bottom - tall - 3, "text-anchor": "middle" }, label));
    if (i < edges.length) marks.push(tick((i + 1) / shares.length, brief(edges[i])));
  });
  return figure("Errors by size", "Share of a sample of the values, by error in ULPs.", marks);
}

function wrongMap({ shape, rows }) {
  const columns = rows[0].length;
  const side = Math.min((PLOT.width - 4) / columns, (PLOT.height - 8) / rows.length, 22);
  const tall = rows.length === 1 ? 28 : side;
  const marks = rows.flatMap((row, y) =>
    [...row].map((digit, x) =>
      make("rect", {
        class: digit === "0" ? "blank" : "wrong",
        opacity: digit === "0" ? 0.6 : 0.4 + digit / 15,
        ...{ x: x * side, y: 6 + y * tall, width: side - 1, height: tall - 1, rx: 1 },
      }),
    ),
  );
  const node = figure("Where the wrong elements lie", `In one case of shape (${shape.join(", ")}); last axis across.`, marks);
  node.lastChild.setAttribute("viewBox", `0 0 ${PLOT.width} ${rows.length * tall + 8}`);
  return node;
}

function cdfChart({ points, seen, true: truth }) {
  const line = (values) => values.map((p, i) => `${i ? "L" : "M"}${across(i / (values.length - 1))} ${up(p)}`).join("");
  const marks = [0, 0.5, 1].flatMap((share) => level(share, String(share)));
  for (const share of [0, 0.25, 0.5, 0.75, 1]) marks.push(tick(share, brief(points[Math.round(share * (points.length - 1))])));
  marks.push(make("path", { class: "seen", d: line(seen) }), make("path", { class: "allowed", d: line(truth) }));
  return figure("Empirical against true CDF", "Solid: the draws. Dashes: the true distribution.", marks);
}
