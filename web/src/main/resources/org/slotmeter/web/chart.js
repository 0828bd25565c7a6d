// Figures over a job's run, drawn by uPlot. The axis is run time, which a step of the worker's clock cannot reorder.

import { element } from "./dom.js";
import { decimal, duration, percent, size } from "./format.js";

const BYTE_STEPS = Array.from({ length: 60 }, (_, power) => 2 ** power);
const SECOND_STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const BYTES = { steps: BYTE_STEPS, least: 2 ** 20, format: size };
export const NUMBER = { steps: [0.25, 0.5, ...BYTE_STEPS], least: 1, format: decimal };
export const SHARE = { steps: [0.25, 0.5], least: 1, format: percent };

// A line has a label, a colour's name, a function that takes its value from a sample and the one before, and perhaps a dash.
export function chart(description, height, lines, unit = BYTES) {
  const part = element("div", { class: "chart", role: "img", "aria-label": description });
  const axis = { stroke: colour("quiet"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const latest = (drawn, series) => drawn.data[series].at(-1);
  const options = {
    width: 600,
    height,
    scales: { x: { time: false }, y: { range: (_, low, high) => [0, (unit === BYTES ? high || unit.least : Math.max(high, unit.least)) * 1.08] } },
    axes: [
      { ...axis, incrs: SECOND_STEPS, space: 80, values: (_, ticks, __, ___, step) => ticks.map((tick) => (step < 60 ? `${tick} s` : duration(tick * 1000))) },
      { ...axis, incrs: unit.steps, size: 80, values: (_, ticks) => ticks.map(unit.format) },
    ],
    series: [
      { label: "Run time", value: (drawn, seconds) => duration((seconds ?? latest(drawn, 0) ?? 0) * 1000) },
      ...lines.map((line) => ({
        label: line.label,
        stroke: colour(line.colour),
        width: line.dash ? 1.5 : 2,
        dash: line.dash,
        points: line.dash ? { show: false } : {},
        value: (drawn, value, series, index) => unit.format(index === null ? latest(drawn, series) : value),
      })),
    ],
  };
  const plot = new uPlot(options, [[], ...lines.map(() => [])], part);
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => part.clientWidth && plot.setSize({ width: part.clientWidth, height })));
  resizing.observe(part);
  return {
    part,
    show: (samples) => plot.setData([samples.map((sample) => sample.run_millis / 1000), ...lines.map((line) => samples.map((sample, at) => line.value(sample, samples[at - 1])))]),
    close() {
      resizing.disconnect();
      plot.destroy();
    },
  };
}
