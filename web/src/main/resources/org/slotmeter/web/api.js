// Asks the daemon that served this page.

const TIMEOUT_MILLIS = 8000;

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (text) => sessionStorage.setItem("token", text),
  forget: () => sessionStorage.removeItem("token"),
};

async function ask(method, path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null && value !== "");
  const url = new URL(`${path}?${new URLSearchParams(given)}`, location.origin + location.pathname);
  const headers = { "X-Requested-With": "slotmeter", ...(token.get() && { Authorization: `Bearer ${token.get()}` }) };
  let response, text;
  try {
    response = await fetch(url, { method, headers, signal: AbortSignal.timeout(TIMEOUT_MILLIS) });
    text = await response.text();
  } catch {
    throw new Error("The daemon does not answer. If your sign-in has ended, load the page again.");
  }
  // Anything but JSON is a proxy's own answer.
  if (!response.headers.get("Content-Type")?.startsWith("application/json")) {
    const refused = response.ok || response.status < 500;
    throw new Error(refused ? "The site wants you to sign in again: load the page again." : `The daemon does not answer: the site's proxy says ${response.status}.`);
  }
  const body = JSON.parse(text);
  if (!response.ok) {
    throw Object.assign(new Error(`${body.error[0].toUpperCase()}${body.error.slice(1)}.`), { status: response.status });
  }
  return body;
}

export const get = (path, parameters = {}) => ask("GET", path, parameters);

export const post = (path, parameters) => ask("POST", path, parameters);
