// Figures in the words of the command line.

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

export function size(bytes) {
  if (bytes === null || bytes === undefined) {
    return "\u2013";
  }
  let value = bytes;
  let unit = 0;
  while (value >= (UNITS[unit] === "MiB" ? 9999.5 : 1023.5)) {
    value /= 1024;
    unit += 1;
  }
  return `${value.toFixed(unit > 0 && value < (unit > 2 ? 99.95 : 9.95) ? 1 : 0)} ${UNITS[unit]}`;
}

export const decimal = (number) => (number === null || number === undefined ? "\u2013" : number.toLocaleString("en", { maximumFractionDigits: 2 }));

export const percent = (share) => (share === null || share === undefined ? "\u2013" : `${Math.round(share * 100)}%`);

const ENDINGS = { exit: "Exited", eviction: "Evicted", hold: "Held", "out-of-memory": "Killed for memory" };

export function outcome({ ending, unheard_seconds: unheard }) {
  if (!ending) {
    return unheard ? `No report for ${duration(unheard * 1000)}` : "Running";
  }
  const how = ending.signal === null ? (ending.exit_code === null ? "" : ` with status ${ending.exit_code}`) : ` by signal ${ending.signal}`;
  return `${ENDINGS[ending.kind] ?? (ending.witnessed ? "Ended" : "Lost")}${how}`;
}

export function duration(millis) {
  const seconds = Math.round(millis / 1000);
  if (seconds < 120) {
    return `${seconds} s`;
  }
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const time = (text) => new Date(text).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const clock = (millis) => new Date(millis).toLocaleTimeString();

export const amount = (number) => number.toLocaleString("en", number < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
