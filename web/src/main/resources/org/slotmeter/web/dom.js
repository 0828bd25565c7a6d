// Building blocks. Every string becomes a text node, so a job's names are never read as markup.

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value !== null && value !== undefined) {
      node.setAttribute(name, value);
    }
  }
  node.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

export const section = (id, title, ...children) => element("section", { id }, element("h2", {}, title), ...children);

export const quiet = (text) => element("p", { class: "quiet" }, text);

export const jobLink = (key, text) => element("a", { href: `#/job/${encodeURIComponent(key)}` }, text);

export function figures(byName) {
  const entry = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  return element("dl", { class: "figures" }, Object.entries(byName).map(entry));
}

export function bar(used, requested) {
  if (!requested || used === null) {
    return null;
  }
  const percent = Math.round((100 * used) / requested);
  const filled = element("div", {});
  filled.style.width = `${Math.min(100, percent)}%`;
  const label = `${percent}% of the request is used`;
  return element("div", { class: "bar", role: "img", "aria-label": label, title: label }, filled);
}

// A column has a title, a function that makes its cell from a row, and perhaps `number` and `sorted`.
export function table(columns, rows) {
  const kind = (column) => (column.number ? "number" : null);
  const heading = (column) => element("th", { scope: "col", class: kind(column), "aria-sort": column.sorted }, column.title);
  const line = (row) => element("tr", {}, columns.map((column) => element("td", { class: kind(column) }, column.cell(row))));
  return element("table", {}, element("thead", {}, element("tr", {}, columns.map(heading))), element("tbody", {}, rows.map(line)));
}

// Replaces a part of the page, and leaves the reader's place in it where it was.
export function update(parent, ...children) {
  const next = element("div", {}, ...children);
  if (next.innerHTML === parent.innerHTML) {
    return;
  }
  const identity = (node) => node.getAttribute("href") ?? node.textContent;
  const focused = parent.contains(document.activeElement) ? identity(document.activeElement) : null;
  const scrolled = parent.querySelector(".alerts")?.scrollTop;
  parent.replaceChildren(...next.childNodes);
  parent.querySelector(".alerts")?.scrollTo(0, scrolled ?? 0);
  [...parent.querySelectorAll("a, button")].find((node) => identity(node) === focused)?.focus({ preventScroll: true });
}
