// The first view: what runs now, in sum.

import { alertList } from "./alerts.js";
import { get } from "./api.js";
import { bar, element, figures, quiet, section, table, update } from "./dom.js";
import { count, percent, size } from "./format.js";
import { jobList } from "./job-list.js";

const ROWS = 8;
const MOST_ALERTS = 50;

// A sum that leaves out some jobs is only a lower bound.
const sum = (row, field) => (row[field] === null ? "unknown" : `${row.jobs_without?.[field] ? "at least " : ""}${size(row[field])}`);

function totals({ total }) {
  if (total.jobs === 0) {
    return section("totals", "Memory", quiet("No job is running. Jobs show here within seconds of their start."));
  }
  return section(
    "totals",
    `Memory of ${count(total.jobs, "running job")}`,
    figures({
      Requested: sum(total, "request_bytes"),
      Used: sum(total, "used_bytes"),
      "Requested beyond peaks": sum(total, "unused_bytes"),
      "HTCondor says": sum(total, "htcondor_bytes"),
    }),
    bar(total.used_bytes, total.request_bytes),
  );
}

function savings({ days, total }) {
  const amount = (gibHours) => `${gibHours.toLocaleString("en", { maximumSignificantDigits: 3 })} GiB-hours`;
  const any = total.sizer_saved_gib_hours || total.sizer_retries;
  return any
    ? section(
        "savings",
        `Saved by the sizer in ${count(days, "day")}`,
        figures({
          "Net saving": amount(total.sizer_net_gib_hours),
          "Before retries": amount(total.sizer_saved_gib_hours),
          Retries: total.sizer_retries.toLocaleString("en"),
          "They cost": amount(total.sizer_retry_gib_hours),
        }),
      )
    : [];
}

function coresAndCards({ days, total }) {
  const amount = (hours) => hours.toLocaleString("en", { maximumSignificantDigits: 3 });
  const row = (name, hours) =>
    hours.reserved_hours > 0 &&
    figures({
      [`${name}-hours reserved`]: amount(hours.reserved_hours),
      "Not measured": amount(hours.unmeasured_hours),
      Used: amount(hours.used_hours),
      "Share of those measured": percent(hours.used_percent === null ? null : hours.used_percent / 100),
    });
  return total.cores.reserved_hours > 0 ? section("hours", `Cores and GPUs in ${count(days, "day")}`, row("Core", total.cores), row("GPU", total.gpus)) : [];
}

function alerts(page) {
  const firing = page.alerts.filter((alert) => alert.state === "firing");
  const cut = page.truncated && firing.length === page.alerts.length;
  return section(
    "alerts",
    cut ? `The latest ${firing.length} firing alerts` : "Firing alerts",
    firing.length ? alertList(firing, { withPlace: true }) : quiet("No alert is firing."),
  );
}

function usage(title, rows) {
  const name = (row) => (row.name === null ? "unknown" : element("a", { href: `#/?${new URLSearchParams({ q: row.name })}` }, row.name));
  const columns = [
    { title, cell: name },
    { title: "Jobs", number: true, cell: (row) => row.jobs.toLocaleString("en") },
    { title: "Requested", number: true, cell: (row) => sum(row, "request_bytes") },
    { title: "Used", number: true, cell: (row) => sum(row, "used_bytes") },
    { title: "Beyond peaks", number: true, cell: (row) => sum(row, "unused_bytes") },
    { title: "Share used", cell: (row) => bar(row.used_bytes, row.request_bytes) },
  ];
  return rows.length ? table(columns, rows.slice(0, ROWS)) : quiet("None has a running job.");
}

function nodes(summary) {
  const more = summary.silent_node_count > summary.silent_nodes.length ? " and more" : "";
  return section(
    "nodes",
    `${count(summary.node_count, "node")}${summary.nodes.length > ROWS ? ": those with the most unused memory" : ""}`,
    summary.silent_node_count > 0 && element("p", {}, element("strong", {}, `${summary.silent_node_count} silent: `), summary.silent_nodes.join(", ") + more),
    summary.node_count ? usage("Node", summary.nodes) : quiet("No agent has connected yet."),
  );
}

export function poolView(parameters) {
  document.title = "slotmeter";
  const [top, firing, ranks] = [element("div", {}, quiet("Loading\u2026")), element("div", {}), element("div", { class: "pair" })];
  const saved = element("div", { class: "pair", hidden: "" });
  const jobs = jobList(parameters);
  let role;
  const showSavings = async () => {
    role ??= (await get("v1/status")).role;
    if (role === "collector") {
      const report = await get("v1/report");
      update(saved, savings(report), coresAndCards(report));
      saved.hidden = !saved.firstChild;
    }
  };
  const showSummary = (summary) => {
    update(top, totals(summary));
    update(ranks, section("owners", "Most wasteful owners", usage("Owner", summary.owners)), nodes(summary));
  };
  return {
    parts: [element("h1", { tabindex: -1 }, "Running now"), top, saved, firing, ranks, jobs.part],
    refresh: () =>
      Promise.all([
        get("v1/summary").then(showSummary),
        get("v1/alerts", { limit: MOST_ALERTS }).then((page) => update(firing, alerts(page))),
        jobs.refresh(),
        showSavings(),
      ]),
    close: jobs.close,
  };
}
