// Figures over time, drawn by uPlot.
import { element } from "./dom.js";
import { decimal, duration, percent, size } from "./format.js";

const POWERS_OF_2 = Array.from({ length: 60 }, (_, power) => 2 ** power);
const ROUND_NUMBERS = Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((digit) => Number(`${digit}e${power - 2}`))).flat();

export const BYTES = { steps: POWERS_OF_2, top: (high) => high || 2 ** 20, format: size };
export const NUMBER = { steps: ROUND_NUMBERS, top: (high) => Math.max(high, 1), format: decimal };
export const SHARE = { steps: [0.25, 0.5], top: () => 1, format: percent };

// A job's axis is run time, which a step of the worker's clock cannot reorder.
const RUN_TIME = {
  label: "Run time",
  of: (sample) => sample.run_millis / 1000,
  steps: [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800],
  format: (seconds, step) => (step < 60 ? `${seconds} s` : duration(seconds * 1000)),
};
export const DAYS = {
  label: "Day",
  of: (point) => point.day,
  steps: [1, 2, 7, 14, 28, 56, 112],
  format: (day) => new Date(day * 86_400_000).toLocaleDateString([], { day: "numeric", month: "short", timeZone: "UTC" }),
};

// uPlot asks for a colour each time that it draws.
const colour = (name, opacity = "") => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + opacity;

// A line has a label, a colour's name, a function that takes its value from a point and the one before, and perhaps a dash or a fill.
export function chart(description, height, lines, unit = BYTES, time = RUN_TIME) {
  const part = element("div", { class: "chart", role: "img", "aria-label": description });
  const axis = { stroke: colour("quiet"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const latest = (drawn, series) => drawn.data[series].at(-1);
  const options = {
    width: 600,
    height,
    scales: { x: { time: false }, y: { range: (_, low, high) => [Math.min(0, low), unit.top(high) * 1.08] } },
    axes: [
      { ...axis, incrs: time.steps, space: 80, values: (_, ticks, __, ___, step) => ticks.map((tick) => time.format(tick, step)) },
      { ...axis, incrs: unit.steps, size: 80, values: (_, ticks) => ticks.map(unit.format) },
    ],
    legend: { markers: { stroke: (_, series) => `var(--${lines[series - 1].colour})`, fill: () => "transparent" } },
    series: [
      { label: time.label, value: (drawn, at) => time.format(at ?? latest(drawn, 0) ?? 0, Infinity) },
      ...lines.map((line) => ({
        label: line.label,
        stroke: colour(line.colour),
        fill: line.fill ? colour(line.colour, "30") : undefined,
        width: line.dash ? 1.5 : 2,
        dash: line.dash,
        points: line.dash ? { show: false } : { fill: colour(line.colour) },
        value: (drawn, value, series, index) => unit.format(index === null ? latest(drawn, series) : value),
      })),
    ],
  };
  const plot = new uPlot(options, [[], ...lines.map(() => [])], part);
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => part.clientWidth && plot.setSize({ width: part.clientWidth, height })));
  const theme = matchMedia("(prefers-color-scheme: dark)");
  const redraw = () => plot.redraw(false);
  resizing.observe(part);
  theme.addEventListener("change", redraw);
  return {
    part,
    show(points) {
      const values = lines.map((line) => points.map((point, at) => line.value(point, points[at - 1])));
      // With nothing known, an axis would pass for a figure of 0.
      part.hidden = values.flat().every((value) => value === null);
      plot.setData([points.map(time.of), ...values]);
    },
    relabel(from, to) {
      [...part.querySelectorAll(".u-label")].filter((label) => label.textContent.startsWith(from)).forEach((label) => (label.textContent = to));
    },
    close() {
      resizing.disconnect();
      theme.removeEventListener("change", redraw);
      plot.destroy();
    },
  };
}
