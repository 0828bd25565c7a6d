// The jobs, a page at a time. The daemon searches and sorts them, and the URL remembers how.

import { attempt, get } from "./api.js";
import { element, jobLink, quiet, section, table, update } from "./dom.js";
import { count, size, time } from "./format.js";
import { paceName } from "./job-work.js";

const PAGE = 50;
const TYPING_MILLIS = 250;
const HINTS = { running: "Search by job, owner, name, batch or node", ended: "A job id, a cluster, or an owner's whole name" };

const unused = ({ request_bytes: request, peak_bytes: peak }) => (request === null || peak === null ? null : Math.max(0, request - peak));

// Nearly every program maps more than it uses, and HTCondor's rate of CPU and its I/O are nearly always off.
const matters = ({ attribute, cause }) => !["virtual-size", "momentary-rate"].includes(cause) && !attribute.startsWith("Block");
const causes = (job) => [...new Set(job.corrections.filter(matters).map((each) => each.cause))].join(", ");

function cores({ cpu, ending }) {
  const used = (ending ? cpu.cores_used : (cpu.cores_now ?? cpu.cores_used))?.toFixed(1) ?? "\u2013";
  return cpu.request_cores === null ? used : `${used} of ${cpu.request_cores}`;
}

const COLUMNS = [
  { title: "Job", cell: (job) => jobLink(job.key, job.id) },
  { title: "Name", cell: (job) => job.name },
  { title: "Owner", sort: "owner", cell: (job) => job.owner },
  { title: "Node", sort: "node", cell: (job) => job.node },
  { title: "Started", sort: "started", cell: (job) => time(job.started_at) },
  { title: "Used", sort: "used", number: true, cell: (job) => size(job.memory.used_bytes) },
  { title: "Peak", sort: "peak", number: true, cell: (job) => size(job.memory.peak_bytes) },
  { title: "Request", sort: "request", number: true, cell: (job) => size(job.memory.request_bytes) },
  { title: "Unused", sort: "unused", number: true, cell: (job) => size(unused(job.memory)) },
  { title: "Disk", sort: "disk", number: true, cell: (job) => size(job.disk.used_bytes) },
  { title: "Cores", number: true, cell: cores },
  { title: "Pace", cell: (job) => paceName(job.pace) },
  { title: "Corrections", cell: causes },
];

// Ended jobs are millions, so they are found through indexes: by whole values, latest start first.
function endedFilter(text) {
  if (/^\d+$/.test(text)) {
    return { cluster: text };
  }
  return /^(\d+\.|pid-)\d+$/.test(text) ? { id: text } : { owner: text };
}

export function jobList(parameters) {
  const choice = { state: "running", q: "", sort: "started", order: "desc", ...Object.fromEntries(parameters) };
  const results = element("div", {});
  let cursors = [];
  let asked = 0;
  let typing;

  async function fetchPage() {
    if (choice.state === "ended") {
      const page = await get("v1/jobs", { state: "ended", ...endedFilter(choice.q.trim()), limit: PAGE, cursor: cursors.at(-1) ?? "" });
      return { jobs: page.jobs, next: page.next_cursor, of: "" };
    }
    const offset = cursors.length * PAGE;
    const page = await get("v1/running", { q: choice.q, sort: choice.sort, order: choice.order, offset, limit: PAGE });
    return { jobs: page.jobs, next: offset + PAGE < page.total ? "more" : null, of: ` of ${count(page.total, "job")}` };
  }

  async function refresh() {
    const mine = ++asked;
    const page = await fetchPage();
    if (mine === asked) {
      const none = choice.q ? "No job matches." : `No ${choice.state} jobs.`;
      update(results, page.jobs.length ? table(COLUMNS.map(sortable), page.jobs) : quiet(none), pager(page));
    }
  }

  function choose(change) {
    Object.assign(choice, change);
    cursors = [];
    search.placeholder = HINTS[choice.state];
    history.replaceState(null, "", `#/?${new URLSearchParams(choice)}`);
    attempt(refresh);
  }

  function sortable(column) {
    if (!column.sort || choice.state === "ended") {
      return column;
    }
    const first = column.number || column.sort === "started" ? "desc" : "asc";
    const click = () => choose({ sort: column.sort, order: choice.sort !== column.sort ? first : { asc: "desc", desc: "asc" }[choice.order] });
    return { ...column, title: element("button", { click }, column.title), sorted: choice.sort === column.sort ? `${choice.order}ending` : null };
  }

  function pager({ jobs, next, of }) {
    if (!jobs.length && !cursors.length) {
      return null;
    }
    const button = (title, enabled, move) => {
      const click = () => enabled && (move(), attempt(refresh));
      return element("button", { click, "aria-disabled": String(!enabled) }, title);
    };
    const first = cursors.length * PAGE;
    return element(
      "div",
      { class: "controls" },
      button("Previous", cursors.length > 0, () => cursors.pop()),
      button("Next", next !== null, () => cursors.push(next)),
      element("span", { class: "quiet", role: "status" }, `${first + Math.min(1, jobs.length)} to ${first + jobs.length}${of}`),
    );
  }

  const input = () => {
    clearTimeout(typing);
    typing = setTimeout(() => choose({ q: search.value }), TYPING_MILLIS);
  };
  const search = element("input", { type: "search", "aria-label": "Search jobs", placeholder: HINTS[choice.state], value: choice.q, input });
  const state = element(
    "select",
    { "aria-label": "Which jobs", change: () => choose({ state: state.value }) },
    Object.keys(HINTS).map((name) => element("option", { selected: name === choice.state ? "" : null }, name)),
  );
  return { part: section("jobs", "Jobs", element("div", { class: "controls" }, search, state), results), refresh, close: () => clearTimeout(typing) };
}
