// A line chart of the last two minutes.

import { h, svg } from "./dom.js";
import { rounded } from "./format.js";

export const SPAN_MS = 120_000;

/** Samples that are further apart are not joined, since nothing is known between them. */
export const GAP_MS = 5_000;

const [WIDTH, HEIGHT] = [600, 100];

/**
 * @template {{atMs: number}} Sample
 * @param {string} title
 * @param {Sample[]} samples Oldest first.
 * @param {[name: string, valueOf: (sample: Sample) => number | null, style: string][]} series
 */
export function chart(title, samples, series) {
  const newest = samples.at(-1);
  const values = series.flatMap(([, valueOf]) => samples.map((sample) => valueOf(sample) ?? 0));
  const top = roundUp(Math.max(0, ...values.map(Math.abs)));
  const bottom = values.some((value) => value < 0) ? -top : 0;
  const xOf = (/** @type {Sample} */ sample) =>
    WIDTH * (1 - ((newest?.atMs ?? 0) - sample.atMs) / SPAN_MS);
  const lines = series.map(([, valueOf, style]) => {
    const steps = samples.map((sample, index) => {
      const [value, before] = [valueOf(sample), samples[index - 1]];
      if (value === null) return "";
      const point = `${xOf(sample).toFixed(1)} ${((HEIGHT * (top - value)) / (top - bottom)).toFixed(1)}`;
      const isJoined = before && valueOf(before) !== null && sample.atMs - before.atMs < GAP_MS;
      // A line of no length draws a point that stands alone.
      return isJoined ? `L${point}` : `M${point}h0`;
    });
    return svg("path", { class: style, d: steps.join("") });
  });
  const legend = series.map(([name, valueOf, style]) => {
    const value = newest ? valueOf(newest) : null;
    return h(
      "span",
      { class: `key ${style}` },
      h("strong", {}, value === null ? "–" : rounded(value)),
      ` ${name}`,
    );
  });
  const grid = svg("path", {
    class: "grid",
    d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join(""),
  });
  return h(
    "figure",
    { class: "card chart", "aria-label": title },
    h("figcaption", {}, h("h2", {}, title), h("div", { class: "legend" }, legend)),
    h(
      "div",
      { class: "plot", "aria-hidden": "true" },
      h(
        "div",
        { class: "y-axis" },
        [top, (top + bottom) / 2, bottom].map((value) => h("span", {}, rounded(value))),
      ),
      svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" }, grid, lines),
      h(
        "div",
        { class: "x-axis" },
        ["2 min ago", "1 min ago", "now"].map((label) => h("span", {}, label)),
      ),
    ),
  );
}

/**
 * Rounds up to 1, or to 2, 4, 6, 8 or 10 times a power of ten, so that the half is round too.
 * @param {number} value
 */
function roundUp(value) {
  if (value <= 1) return 1;
  const step = 2 * 10 ** Math.floor(Math.log10(value));
  return Math.ceil(value / step) * step;
}
