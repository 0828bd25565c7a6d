// The lines that a kind of job should have in its submit file.
import { element } from "./dom.js";

export function submitLines(group) {
  const lines = (list) => element("pre", {}, list.join("\n"));
  const older = group.older_submit_lines.join() !== group.submit_lines.join();
  return [lines(group.submit_lines), older && element("details", {}, element("summary", {}, "For HTCondor before 25.2"), lines(group.older_submit_lines))];
}
