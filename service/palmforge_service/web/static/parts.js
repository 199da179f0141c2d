// The pieces that views share.

import { blob } from "./api.js";
import { fill, h } from "./dom.js";
import { words } from "./format.js";

export const route = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** Work that ends after its view was left moves nobody. */
export const go = (signal, ...parts) => signal.aborted || location.assign(route(...parts));

export const link = (text, ...parts) => h("a", { href: route(...parts) }, text);
export const linkButton = (text, ...parts) => h("a", { class: "button", href: route(...parts) }, text);

export const stack = (...children) => h("div", { class: "stack" }, children);
export const row = (...children) => h("div", { class: "row" }, children);
export const columns = (...children) => h("div", { class: "columns" }, children);
export const quiet = (...children) => h("p", { class: "quiet" }, children);
export const empty = (...children) => h("p", { class: "empty" }, children);
export const badge = (word, style = word) => h("span", { class: `badge ${style}` }, word);
export const alertBox = (message) => h("p", { class: "alert", role: "alert" }, message);
export const notice = (...children) => h("p", { class: "notice" }, children);
export const bullets = (items) =>
  h(
    "ul",
    {},
    items.map((item) => h("li", {}, item)),
  );
export const card = (title, ...children) =>
  h("section", { class: "card stack" }, title && h("h2", {}, title), children);

export const heading = (title, lead, ...actions) =>
  h("div", { class: "row spread" }, h("div", {}, h("h1", {}, title), lead && quiet(lead)), row(actions));

/** Tells of work that ended after its view was left. */
export function announce(...children) {
  const close = h("button", { type: "button", onclick: () => item.remove() }, "Close");
  const item = h("div", { class: "card row spread" }, h("span", {}, children), close);
  document.querySelector(".news").append(item);
}

/** An event handler that runs once at a time, and shows its failure in `alert`. */
export function guarded(alert, work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    // Not `disabled`, which would take the focus away.
    const control = event.submitter ?? event.currentTarget;
    [busy, control.ariaDisabled, alert.textContent] = [true, "true", ""];
    try {
      await work();
    } catch (error) {
      alert.textContent = error.message;
    } finally {
      [busy, control.ariaDisabled] = [false, null];
    }
  };
}

export const button = (text, alert, work, style) =>
  h("button", { type: "button", class: style, onclick: guarded(alert, work) }, text);

/** On a phone, the columns after the first `essential` are left out. */
export function table(headings, rows, essential = 3) {
  const line = (tag) => (cells) =>
    h(
      "tr",
      {},
      cells.map((cell, place) => h(tag, { class: place >= essential && "optional" }, cell)),
    );
  return h(
    "div",
    { class: "scroll" },
    h("table", {}, h("thead", {}, line("th")(headings)), h("tbody", {}, rows.map(line("td")))),
  );
}

const blank = (value) =>
  (value ?? "") === "" ||
  (typeof value === "object" && !(value instanceof Node) && !Object.keys(value).length);

/** The fields of a record that hold something. `text` shows a string, and `label` a field's name. */
export function facts(record, { text = String, label = words } = {}) {
  const show = (value) => {
    if (value instanceof Node) return value;
    if (Array.isArray(value)) return value.map((item) => h("div", {}, show(item)));
    if (typeof value === "boolean") return value ? "yes" : "no";
    return value && typeof value === "object" ? facts(value, { text }) : text(String(value));
  };
  const entries = Object.entries(record).filter(([, value]) => !blank(value));
  return h(
    "dl",
    { class: "facts" },
    entries.map(([name, value]) => [h("dt", {}, label(name)), h("dd", {}, show(value))]),
  );
}

/** Headline numbers, each `[label, value, note]`. */
export const figures = (...items) =>
  h(
    "dl",
    { class: "figures" },
    items
      .filter(Boolean)
      .map(([label, value, note]) =>
        h("div", {}, h("dt", {}, label), h("dd", {}, value, note && h("small", {}, note))),
      ),
  );

function objectUrl(content, signal) {
  const url = URL.createObjectURL(content);
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}

/** A picture from a Blob, or from a path of the API, which an `img` could not send the key to. */
export function picture(source, alt, signal) {
  const holder = h("div");
  Promise.resolve(source instanceof Blob ? source : blob(source)).then(
    (content) => fill(holder, h("img", { class: "sheet", alt, src: objectUrl(content, signal) })),
    (error) => fill(holder, alertBox(error.message)),
  );
  return holder;
}

export const saveUrl = (href, name) => h("a", { href, download: name }).click();
export const saveFile = async (target, name, signal) => saveUrl(objectUrl(await blob(target), signal), name);

/** A table of the first items of a long list, and of more on request. */
export function longTable(headings, items, cells, step = 50) {
  const list = stack();
  let shown = 0;
  const more = h("button", { type: "button", onclick: () => grow() }, "Show more");
  const grow = () => {
    shown += step;
    fill(list, table(headings, items.slice(0, shown).map(cells)));
    more.hidden = shown >= items.length;
  };
  grow();
  return [list, items.length > step && row(more)];
}
