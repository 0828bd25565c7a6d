// One run of one job, for its owner to read.

import { alertList } from "./alerts.js";
import { get } from "./api.js";
import { chart } from "./chart.js";
import { element, figures, quiet, section, update } from "./dom.js";
import { count, duration, size, time } from "./format.js";
import { workParts } from "./job-work.js";

const MEMORY = [
  { label: "Used", colour: "used", value: (sample) => sample.memory.used_bytes },
  { label: "Cache", colour: "cache", value: (sample) => sample.memory.cache_bytes },
  { label: "Swap", colour: "swap", value: (sample) => sample.memory.swap_bytes },
  { label: "HTCondor says", colour: "htcondor", dash: [3, 3], value: (sample) => sample.htcondor.memory_usage_bytes },
  { label: "Request", colour: "quiet", dash: [10, 6], value: (sample) => sample.memory.request_bytes },
  { label: "Limit", colour: "critical", dash: [2, 6], value: (sample) => sample.memory.limit_bytes },
];

const DISK = [
  { label: "Used", colour: "used", value: (sample) => sample.disk.used_bytes },
  { label: "HTCondor says", colour: "htcondor", dash: [3, 3], value: (sample) => sample.htcondor.disk_usage_bytes },
  { label: "Request", colour: "quiet", dash: [10, 6], value: (sample) => sample.disk.request_bytes },
];

const ENDINGS = { exit: "Exited", eviction: "Evicted", hold: "Held", "out-of-memory": "Killed for memory", unknown: "Ended" };

function state({ ending, run_millis: millis }) {
  if (!ending) {
    return `Running for ${duration(millis)}.`;
  }
  const how = ending.signal === null ? (ending.exit_code === null ? "" : ` with status ${ending.exit_code}`) : ` by signal ${ending.signal}`;
  return `${ENDINGS[ending.kind] ?? ENDINGS.unknown}${how} after ${duration(millis)}${ending.reason ? `: ${ending.reason}` : "."}`;
}

function introduction(job) {
  const who = job.owner ? `${job.owner}'s job` : "A job";
  const where = `${job.slot ? `${job.slot} of ` : ""}${job.node}`;
  return `${who} on ${where}, started ${time(job.started_at)}. ${state(job)}${job.verified ? "" : " The startd has not confirmed who it is."}`;
}

function corrections(job) {
  const line = (each) => element("p", {}, element("strong", {}, `${each.attribute}, ${each.cause}: `), each.explanation);
  return section(
    "corrections",
    "Where HTCondor's figures differ",
    job.corrections.length ? job.corrections.map(line) : quiet("They agree with what was measured."),
    job.htcondor.origin === "modelled" && quiet("No startd has given a figure, so this is what HTCondor's formula would give."),
    job.breakdown.blind_spots.length > 0 && quiet(`Not measured: ${job.breakdown.blind_spots.join("; ")}.`),
  );
}

function advice(job, { groups: [group] }) {
  if (!group) {
    return section("advice", "What to request", quiet("There is no memory figure to go by."));
  }
  const lines = (list) => element("pre", {}, list.join("\n"));
  const older = group.older_submit_lines.join() !== group.submit_lines.join();
  return section(
    "advice",
    "What to request",
    element("p", {}, `From ${count(group.runs, "run")}${job.ending ? "" : ", this one as far as it has come"}. Put this in the submit file:`),
    lines(group.submit_lines),
    older && element("details", {}, element("summary", {}, "For HTCondor before 25.2"), lines(group.older_submit_lines)),
    group.notes.map(quiet),
  );
}

function memoryFigures({ memory, htcondor }) {
  return figures({
    Used: size(memory.used_bytes),
    Peak: size(memory.peak_bytes),
    Request: size(memory.request_bytes),
    Limit: memory.unlimited ? "none" : size(memory.limit_bytes),
    "HTCondor says": size(htcondor.memory_usage_bytes),
  });
}

function diskFigures({ disk, htcondor, breakdown }) {
  if (disk.peak_bytes === null) {
    return quiet(`Not measured: ${breakdown.unknown["disk.used_bytes"] ?? "no figure has come"}.`);
  }
  return [
    figures({ Used: size(disk.used_bytes), Peak: size(disk.peak_bytes), Request: size(disk.request_bytes), "HTCondor says": size(htcondor.disk_usage_bytes) }),
    disk.age_millis > 60_000 && quiet(`The directory was last walked ${duration(disk.age_millis)} before this report.`),
  ];
}

export function jobView(key) {
  const box = (attributes = {}) => element("div", attributes);
  const [about, memory, disk, findings, advised, alerts] = [box(), box(), box(), box(), box(), box()];
  const heading = element("h1", { tabindex: -1 }, "Job");
  const memoryChart = chart("Memory over the run, against request, limit and HTCondor's figure", 280, MEMORY);
  const diskChart = chart("Disk over the run, against request and HTCondor's figure", 170, DISK);
  const link = element("input", { id: "link", readonly: "", value: location.href, focus: () => link.select() });
  const work = workParts();
  const body = [
    section("memory", "Memory", memory, memoryChart.part),
    element("div", { class: "pair" }, findings, advised),
    alerts,
    ...work.parts,
    section("disk", "Disk", disk, diskChart.part),
    element("div", { class: "controls" }, element("label", { for: "link" }, "Link for its owner"), link),
  ];
  let advisedAtPeak;

  async function show(job) {
    document.title = `Job ${job.id} \u2013 slotmeter`;
    heading.textContent = `Job ${job.id}${job.name ? `: ${job.name}` : ""}`;
    update(about, introduction(job), job.sizing && element("p", { id: "sizing" }, job.sizing.note));
    update(memory, memoryFigures(job));
    update(disk, diskFigures(job));
    update(findings, corrections(job));
    work.show(job);
    const [{ samples }, page] = await Promise.all([get(`v1/jobs/${key}/samples`), get(`v1/jobs/${key}/alerts`)]);
    memoryChart.part.hidden = samples.length === 0;
    diskChart.part.hidden = samples.length === 0 || job.disk.peak_bytes === null;
    // A starter outlives its job's processes by a moment, which is no fall in their use.
    memoryChart.show(samples.filter((sample) => sample.processes > 0 || sample.memory.used_bytes !== 0));
    diskChart.show(samples);
    work.plot(samples);
    update(alerts, section("alerts", "Alerts", page.alerts.length ? alertList(page.alerts, { withPlace: false }) : quiet("None about this job.")));
    const peak = `${job.state} ${job.memory.peak_bytes} ${job.disk.peak_bytes}`;
    if (peak !== advisedAtPeak) {
      update(advised, advice(job, await get(`v1/jobs/${key}/advice`)));
      advisedAtPeak = peak;
    }
  }

  function showMissing(failure) {
    if (failure.status !== 404) {
      throw failure;
    }
    heading.textContent = "No such job";
    update(about, "An agent forgets a job an hour after its end, and a collector when its retention is over.");
    body.forEach((part) => part.remove());
  }

  return {
    parts: [element("div", {}, heading, about), ...body],
    refresh: () => get(`v1/jobs/${key}`).then(show, showMissing),
    close: () => [memoryChart, diskChart, work].forEach((each) => each.close()),
  };
}
