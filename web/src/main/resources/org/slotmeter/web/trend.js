// The pool by day: what was reserved and used, what sizing saved, and the nodes that need attention.
import { get } from "./api.js";
import { chart, DAYS, NUMBER } from "./chart.js";
import { element, heading, nodeLink, quiet, section, table, update } from "./dom.js";
import { count } from "./format.js";
import { resources, savings, waste } from "./usage.js";

const PERIODS = [7, 30, 90, 365];
const DAY_MILLIS = 86_400_000;
const TITLES = ["Memory, in GiB-hours a day", "Cores, in core-hours a day", "GPUs, in GPU-hours a day"];

const dateOf = (millis) => new Date(millis).toISOString().slice(0, 10);

// A day with no report is a gap, and not a day on which nothing ran.
function everyDay({ from, days, rows }) {
  const byDate = new Map(rows.map((row) => [row.name, row]));
  return Array.from({ length: days }, (_, at) => Date.parse(from) + at * DAY_MILLIS).map((millis) => ({ day: millis / DAY_MILLIS, row: byDate.get(dateOf(millis)) }));
}

function resourceLines(which) {
  const of = (field) => ({ row }) => {
    const resource = row && resources(row)[which];
    return !resource?.reserved || (field === "used" && resource.share === null) ? null : resource[field];
  };
  return [
    { label: "Reserved", colour: "htcondor", value: of("reserved") },
    { label: "Used", colour: "used", fill: true, value: of("used") },
    { label: "Reserved but not measured", colour: "quiet", dash: [3, 3], value: of("unmeasured") },
  ];
}

function nodes(health) {
  const columns = [
    { title: "Node", cell: (node) => nodeLink(node.name) },
    { title: "Release", cell: (node) => node.version },
    { title: "Why", wraps: true, cell: (node) => node.reasons.join("; ") },
  ];
  const summary = `Of ${count(health.node_count, "node")}: ${health.unhealthy_count} unhealthy, and ${health.out_of_date_count} older than release ${health.newest_version}.`;
  return section("health", "Nodes that need attention", element("p", {}, summary), health.nodes.length > 0 && table(columns, health.nodes));
}

export function trendView(parameters, me) {
  const days = PERIODS.find((period) => String(period) === parameters.get("days")) ?? 30;
  const [sums, saved, health] = [0, 1, 2].map(() => element("div", {}));
  const savedLine = { label: "Net saving", colour: "cache", fill: true, value: ({ row }) => row?.sizer_net_gib_hours ?? null };
  const charts = [...TITLES.map((title, which) => [title, resourceLines(which)]), ["Saved by the sizer, in GiB-hours a day", [savedLine]]].map(([title, lines], at) => {
    const drawn = chart(title, 200, lines, NUMBER, DAYS);
    return { ...drawn, lines, part: section(`by-day-${at}`, title, drawn.part) };
  });
  const period = (each) => (each === days ? element("strong", {}, `${each} days`) : element("a", { href: `#/trend?days=${each}` }, `${each} days`));

  async function showReport() {
    const report = await get("v1/report", { by: "day", from: dateOf(Date.now() - (days - 1) * DAY_MILLIS), to: dateOf(Date.now()) });
    const points = everyDay(report);
    update(sums, waste("Reserved and used", report));
    update(saved, savings(report));
    for (const each of charts) {
      each.part.hidden = !points.some((point) => each.lines[0].value(point));
      each.show(points);
    }
  }
  const whose = { administrator: "The pool", manager: me.groups.join(", "), owner: "Your jobs" }[me.role];
  return {
    parts: [
      element("div", {}, heading(`${whose} over time`), element("div", { class: "controls" }, PERIODS.map(period)), quiet("Days are in UTC, and today is not over yet.")),
      sums,
      saved,
      element("div", { class: "pair" }, charts.map((each) => each.part)),
      health,
    ],
    refresh: () => Promise.all([showReport(), me.role === "administrator" && get("v1/nodes/health").then((answer) => update(health, nodes(answer)))]),
    close: () => charts.forEach((each) => each.close()),
  };
}
