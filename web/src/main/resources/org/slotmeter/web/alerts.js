// A list of alerts, the gravest first.

import { element, jobLink } from "./dom.js";
import { time } from "./format.js";

const GRAVITY = ["critical", "warning", "info"];

function place(alert) {
  const node = alert.node ?? "the pool";
  return alert.job ? [jobLink(alert.job, `job ${alert.job_id ?? ""}`), `${alert.owner ? ` of ${alert.owner}` : ""} on ${node}`] : node;
}

export function alertList(alerts, { withPlace }) {
  const rank = (alert) => (alert.state === "firing" ? GRAVITY.indexOf(alert.severity) : GRAVITY.length);
  const item = (alert) =>
    element(
      "li",
      { class: alert.state === "firing" ? alert.severity : "resolved" },
      element("strong", {}, `${alert.kind === "over-request" ? "exceeds-request" : alert.kind} `),
      withPlace && place(alert),
      element("span", { class: "quiet" }, ` ${alert.severity}, ${alert.resolved_at ? `resolved ${time(alert.resolved_at)}` : `since ${time(alert.since)}`}`),
      element("div", {}, `${alert.summary} ${alert.advice}`),
    );
  return element("ul", { class: "alerts" }, [...alerts].sort((a, b) => rank(a) - rank(b)).map(item));
}
