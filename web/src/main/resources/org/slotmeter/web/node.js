// One worker: its state, and the jobs on it that the reader may see.
import { firingAlerts } from "./alerts.js";
import { get } from "./api.js";
import { element, figures, heading, ownerLink, quiet, section, update } from "./dom.js";
import { size, time } from "./format.js";
import { jobList } from "./job-list.js";
import { ranking, totals } from "./usage.js";

function machine({ nodes: [node] }) {
  if (!node) {
    return section("machine", "The machine", quiet("No node of this name has reported lately."));
  }
  return section(
    "machine",
    "The machine",
    figures({
      State: node.state,
      "Last contact": time(node.last_contact),
      Release: node.version,
      Credential: `${node.credential?.kind ?? "unknown"}${node.revoked ? ", revoked" : node.credential?.expires_at ? ` until ${node.credential.expires_at.slice(0, 10)}` : ""}`,
      Cores: String(node.host.cpus),
      Memory: size(node.host.memory_bytes),
    }),
    quiet(`${node.host.os}. Of its reports, ${node.backlog_reports} wait to be sent, ${node.dropped_reports} were dropped and ${node.missing_reports} are missing.`),
    node.sources.filter((source) => source.state === "failing").map((source) => element("p", {}, `It cannot read ${source.name}: ${source.detail}`)),
  );
}

export function nodeView(node, parameters, me) {
  const [state, now] = [element("div", {}), element("div", { class: "pair" })];
  const alerts = firingAlerts("Firing alerts", { node });
  const jobs = jobList(parameters, { node });
  const seesAll = me.role === "administrator";
  const showSummary = (summary) => update(now, totals(summary), section("owners", "Owners", ranking("Owner", summary.owners, ownerLink)));
  return {
    parts: [heading(seesAll ? `Node ${node}` : `Jobs that you can see on ${node}`), state, alerts.part, now, jobs.part],
    refresh: () =>
      Promise.all([
        get("v1/summary", { node }).then(showSummary),
        alerts.refresh(),
        jobs.refresh(),
        seesAll && me.daemon === "collector" && get("v1/nodes", { name: node }).then((page) => update(state, machine(page))),
      ]),
    close: jobs.close,
  };
}
