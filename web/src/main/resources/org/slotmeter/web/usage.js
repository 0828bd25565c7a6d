// What was reserved against what was used: now, and over some days.
import { bar, element, figures, quiet, section, table } from "./dom.js";
import { amount, count, duration, percent, size } from "./format.js";

const ROWS = 8;

// A sum that leaves out some jobs is only a lower bound.
const sum = (row, field) => (row[field] === null ? "unknown" : `${row.jobs_without?.[field] ? "at least " : ""}${size(row[field])}`);

export function totals({ total }) {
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
      "HTCondor says, or would say": sum(total, "htcondor_bytes"),
    }),
    bar(total.used_bytes, total.request_bytes),
  );
}

export function ranking(title, rows, link) {
  const columns = [
    { title, cell: (row) => (row.name === null ? "unknown" : link(row.name)) },
    { title: "Jobs", number: true, cell: (row) => row.jobs.toLocaleString("en") },
    { title: "Requested", number: true, cell: (row) => sum(row, "request_bytes") },
    { title: "Used", number: true, cell: (row) => sum(row, "used_bytes") },
    { title: "Beyond peaks", number: true, cell: (row) => sum(row, "unused_bytes") },
    { title: "Share used", cell: (row) => bar(row.used_bytes, row.request_bytes) },
  ];
  return rows.length ? table(columns, rows.slice(0, ROWS)) : quiet("None has a running job.");
}

// The three resources in a row of a report. Only the time that was measured is compared.
export function resources(row) {
  const share = (hundredths) => (hundredths === null ? null : hundredths / 100);
  const byPiece = ({ reserved_hours: reserved, unmeasured_hours: unmeasured, used_hours: used, used_percent: part }) => ({ reserved, unmeasured, used, share: share(part) });
  return [
    { name: "Memory", unit: "GiB", reserved: row.reserved_gib_hours, unmeasured: row.unmeasured_gib_hours, used: row.used_gib_hours - row.unrequested_gib_hours, share: share(row.used_percent) },
    { name: "Cores", unit: "core", ...byPiece(row.cores) },
    { name: "GPUs", unit: "GPU", ...byPiece(row.gpus) },
  ];
}

export function waste(title, { days, total }) {
  const hours = (row, value) => (value === null ? "unknown" : `${amount(value)} ${row.unit}-hours`);
  const columns = [
    { title: "Resource", cell: (row) => row.name },
    { title: "Reserved", number: true, cell: (row) => hours(row, row.reserved) },
    { title: "Used", number: true, cell: (row) => hours(row, row.share === null ? null : row.used) },
    { title: "Left unused", number: true, cell: (row) => hours(row, row.share === null ? null : (row.reserved - row.unmeasured) * Math.max(0, 1 - row.share)) },
    { title: "Not measured", number: true, cell: (row) => percent(row.unmeasured / row.reserved) },
    { title: "Share used", cell: (row) => row.share !== null && element("div", { class: "share" }, percent(row.share), bar(row.share, 1)) },
  ];
  const rows = resources(total).filter((row) => row.reserved > 0);
  const kills = total.memory_kills > 0 && element("p", {}, `${count(total.memory_kills, "run")} ran out of memory, which lost ${duration(total.lost_hours * 3_600_000)} of work.`);
  const imported =
    total.imported_gib_hours > 0 &&
    quiet(`Runs from HTCondor's history reserved ${percent(total.imported_gib_hours / total.reserved_gib_hours)} of this memory. HTCondor's peak stands for their use throughout, so their waste is understated.`);
  return section("waste", `${title} in ${count(days, "day")}`, rows.length ? table(columns, rows) : quiet("No job with a known request has run."), kills, imported);
}

export function savings({ days, total }) {
  const gibHours = (value) => `${amount(value)} GiB-hours`;
  return total.sizer_saved_gib_hours || total.sizer_retries
    ? section(
        "savings",
        `Saved by the sizer in ${count(days, "day")}`,
        figures({
          "Net saving": gibHours(total.sizer_net_gib_hours),
          "Before retries": gibHours(total.sizer_saved_gib_hours),
          Retries: total.sizer_retries.toLocaleString("en"),
          "They cost": gibHours(total.sizer_retry_gib_hours),
        }),
      )
    : null;
}
