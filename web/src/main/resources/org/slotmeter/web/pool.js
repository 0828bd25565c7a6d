// The first view of an administrator or a manager: what runs now, in sum.
import { firingAlerts } from "./alerts.js";
import { get } from "./api.js";
import { element, heading, nodeLink, ownerLink, quiet, section, update } from "./dom.js";
import { count } from "./format.js";
import { jobList } from "./job-list.js";
import { ranking, savings, totals } from "./usage.js";

function nodes(summary) {
  const more = summary.silent_node_count > summary.silent_nodes.length ? " and more" : "";
  const silent = summary.silent_nodes.flatMap((name, at) => [at ? ", " : "", nodeLink(name)]);
  return section(
    "nodes",
    `${count(summary.node_count, "node")}${summary.node_count > 1 ? ", by unused memory" : ""}`,
    summary.silent_node_count > 0 && element("p", {}, element("strong", {}, `${summary.silent_node_count} silent: `), silent, more),
    summary.node_count ? ranking("Node", summary.nodes, nodeLink) : quiet("No agent has connected yet, or none runs these jobs."),
  );
}

export function poolView(parameters, me) {
  const [top, saved, ranks] = [element("div", {}, quiet("Loading\u2026")), element("div", {}), element("div", { class: "pair" })];
  const alerts = firingAlerts("Firing alerts", {});
  const jobs = jobList(parameters);
  const showSummary = (summary) => {
    update(top, totals(summary));
    update(ranks, section("owners", "Most wasteful owners", ranking("Owner", summary.owners, ownerLink)), nodes(summary));
  };
  return {
    parts: [heading(`Running now${me.role === "manager" ? ` in ${me.groups.join(", ")}` : ""}`), top, saved, alerts.part, ranks, jobs.part],
    refresh: () =>
      Promise.all([
        get("v1/summary").then(showSummary),
        alerts.refresh(),
        jobs.refresh(),
        me.daemon === "collector" && get("v1/report").then((report) => update(saved, savings(report))),
      ]),
    close: jobs.close,
  };
}
