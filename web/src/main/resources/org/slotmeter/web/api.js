// Asks the daemon that served this page.

export async function get(path, parameters = {}) {
  const url = new URL(`${path}?${new URLSearchParams(parameters)}`, location.origin + location.pathname);
  const response = await fetch(url).catch(() => {
    throw new Error("The daemon does not answer, so these figures may be old.");
  });
  const body = await response.json();
  if (!response.ok) {
    throw Object.assign(new Error(body.error), { status: response.status });
  }
  return body;
}

// Runs one load of the page's figures, and shows why it failed, if it did.
export async function attempt(load) {
  const problem = document.getElementById("problem");
  try {
    await load();
    problem.hidden = true;
  } catch (failure) {
    problem.textContent = failure.message;
    problem.hidden = false;
  }
}
