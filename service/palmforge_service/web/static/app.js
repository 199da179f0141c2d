// Chooses the view from the address. A view is an async function of the rest of the address.

import { fill } from "./dom.js";
import { alertBox, heading, link, quiet, stack } from "./parts.js";
import { compareView } from "./views/compare.js";
import { datasetView } from "./views/dataset.js";
import { generateView } from "./views/generate.js";
import { importView } from "./views/import.js";
import { jobView } from "./views/job.js";
import { keyView } from "./views/key.js";
import { datasetsView, jobsView, modelsView } from "./views/lists.js";
import { modelView } from "./views/model.js";
import { newJobView } from "./views/new-job.js";

const listOrOne = (list, one) => (signal, id) => (id ? one(signal, id) : list(signal));
const VIEWS = new Map([
  ["generate", generateView],
  ["import", importView],
  ["new", newJobView],
  ["jobs", listOrOne(jobsView, jobView)],
  ["datasets", listOrOne(datasetsView, datasetView)],
  ["models", listOrOne(modelsView, modelView)],
  ["compare", compareView],
  ["key", () => keyView(() => location.assign("#/generate"))],
]);
const main = document.querySelector("main");
let leaving;

async function content(name, rest, signal) {
  if (!VIEWS.has(name)) return [heading("There is no such page"), quiet(link("Generate palms", "generate"))];
  try {
    return await VIEWS.get(name)(signal, ...rest.map(decodeURIComponent));
  } catch (error) {
    return error.status === 401
      ? keyView(render, true)
      : [heading("This cannot be shown"), alertBox(error.message)];
  }
}

async function render() {
  const first = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [name, ...rest] = (location.hash.slice(2) || "generate").split("/");
  const view = await content(name, rest, signal);
  if (signal.aborted) return;
  fill(main, stack(view));
  for (const item of document.querySelectorAll("nav a"))
    item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  document.title = `${main.querySelector("h1").textContent} · Palmforge`;
  (main.querySelector("[autofocus]") ?? (first ? null : main))?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", render);
render();
