// Chooses the view from the address. A view is an async function of the rest of the address.

import { fill } from "./dom.js";
import { alertBox, heading, link, quiet, stack } from "./parts.js";
import { compareView } from "./views/compare.js";
import { datasetView } from "./views/dataset.js";
import { generateView } from "./views/generate.js";
import { importView } from "./views/import.js";
import { jobView } from "./views/job.js";
import { keyView } from "./views/key.js";
import { datasetsView, jobsView, modelsView, uploadsView } from "./views/lists.js";
import { modelView } from "./views/model.js";
import { kindsView, newJobView } from "./views/new-job.js";

/** The end of a form's address is a field, its value, another field, and so on. */
const pairs = (parts) =>
  Object.fromEntries(parts.flatMap((part, place) => (place % 2 ? [[parts[place - 1], part]] : [])));
const listOrOne =
  (list, one) =>
  (signal, id, ...rest) =>
    id ? one(signal, id, pairs(rest)) : list(signal);
const formOf =
  (view) =>
  (signal, ...rest) =>
    view(signal, pairs(rest));

const VIEWS = new Map([
  ["generate", formOf(generateView)],
  ["import", formOf(importView)],
  ["study", formOf((signal, given) => newJobView(signal, "study", given))],
  ["new", listOrOne(kindsView, newJobView)],
  ["jobs", listOrOne(jobsView, jobView)],
  ["datasets", listOrOne(datasetsView, datasetView)],
  ["models", listOrOne(modelsView, modelView)],
  ["uploads", uploadsView],
  ["compare", compareView],
  ["key", () => keyView(() => location.assign("#/generate"))],
]);
const main = document.querySelector("main");
let [leaving, asking] = [null, false];

async function addressed(signal) {
  const [name, ...rest] = (location.hash.slice(2) || "generate").split("/");
  for (const item of document.querySelectorAll("nav a"))
    item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  if (!VIEWS.has(name)) return [heading("There is no such page"), quiet(link("Generate palms", "generate"))];
  try {
    return await VIEWS.get(name)(signal, ...rest.map(decodeURIComponent));
  } catch (error) {
    return [heading("This cannot be shown"), alertBox(error.message)];
  }
}

async function show(view) {
  const first = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const content = await view(signal);
  if (signal.aborted) return;
  fill(main, stack(content));
  document.title = `${main.querySelector("h1").textContent} · Palmforge`;
  (main.querySelector("[autofocus]") ?? (first ? null : main))?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function render() {
  asking = false;
  show(addressed);
}

addEventListener("hashchange", render);
addEventListener("keyrefused", () => {
  if (!asking) show(() => keyView(render, true));
  asking = true;
});
render();
