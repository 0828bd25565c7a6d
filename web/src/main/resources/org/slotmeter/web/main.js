// Shows the view that the URL names, and keeps it fresh while it can be seen.

import { attempt, get } from "./api.js";
import { jobView } from "./job.js";
import { poolView } from "./pool.js";

const REFRESH_MILLIS = 10_000;
let view;

function route() {
  const [path, query] = location.hash.slice(1).split("?", 2);
  const key = /^\/job\/([\w%.~-]+)$/.exec(path)?.[1];
  view?.close?.();
  view = key ? jobView(key) : poolView(new URLSearchParams(query));
  document.querySelector("main").replaceChildren(...view.parts);
  attempt(view.refresh);
}

async function refresh() {
  if (!document.hidden) {
    await attempt(view.refresh);
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

addEventListener("hashchange", () => {
  route();
  document.querySelector("h1").focus();
});
route();
setTimeout(refresh, REFRESH_MILLIS);
attempt(async () => {
  const status = await get("v1/status");
  document.getElementById("daemon").textContent = `${status.role} ${status.version}${status.host ? ` on ${status.host.name}` : ""}`;
});
