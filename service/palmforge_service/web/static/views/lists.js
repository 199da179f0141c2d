// The lists of jobs, datasets and models.

import { finished, page, poll } from "../api.js";
import { h, slot } from "../dom.js";
import { count, moment, nameOf, size, words } from "../format.js";
import { alertBox, badge, button, card, empty, heading, link, linkButton, row, table } from "../parts.js";

const PAGE = 20;

/** One page at a time. It is refreshed for as long as one of its items is `changing`. */
async function listing(signal, noun, { headings, cells, none, changing = () => false }) {
  const [alert, starts] = [alertBox(), [null]];
  const list = slot((items) => (items.length ? table(headings, items.map(cells)) : empty(none)));
  const [newer, older] = [
    button("Newer", alert, () => load(starts.pop())),
    button("Older", alert, () => load(starts.push(shown.data.at(-1).id))),
  ];
  let shown;
  async function load() {
    const after = starts.at(-1);
    const next = await page(noun, { limit: PAGE, after });
    if (after !== starts.at(-1)) return;
    // A link that has the focus is found again in the new table.
    const focused = list.element.contains(document.activeElement) && document.activeElement.href;
    list.show((shown = next).data);
    [...list.element.querySelectorAll("a")]
      .find((each) => each.href === focused)
      ?.focus({ preventScroll: true });
    [newer.hidden, older.hidden] = [!after, !shown.has_more];
  }
  await load();
  poll(signal, alert, () => shown.data.some(changing) && load());
  return [card(null, list.element, alert), row(newer, older)];
}

export const jobsView = async (signal) => [
  heading("Jobs", "Newest first."),
  await listing(signal, "jobs", {
    headings: ["Job", "Status", "Progress", "Created"],
    cells: (job) => [
      [link(words(job.kind), "jobs", job.id), h("br"), h("small", {}, job.input.name ?? job.id)],
      badge(job.status),
      job.progress.total ? `${Math.floor((100 * job.progress.completed) / job.progress.total)}%` : "",
      moment(job.created_at),
    ],
    none: ["No jobs yet. ", link("Generate some palms", "generate"), "."],
    changing: (job) => !finished(job),
  }),
];

export const datasetsView = async (signal) => [
  heading("Datasets", "Newest first.", linkButton("Generate", "generate"), linkButton("Import", "import")),
  await listing(signal, "datasets", {
    headings: ["Dataset", "Origin", "Images", "Identities", "Size", "Created"],
    cells: (each) => [
      link(nameOf(each), "datasets", each.id),
      badge(each.synthetic ? "synthetic" : "real"),
      count(each.samples),
      count(each.identities),
      size(each.bytes),
      moment(each.created_at),
    ],
    none: "No datasets yet.",
  }),
];

export const modelsView = async (signal) => [
  heading(
    "Models",
    "The starters, then your own.",
    linkButton("Train a generator", "new", "generator-training"),
    linkButton("Train a recogniser", "new", "recognizer-training"),
  ),
  await listing(signal, "models", {
    headings: ["Model", "Kind", "Type", "Images", "Created"],
    cells: ({ card: about, ...each }) => [
      link(nameOf(each), "models", each.id),
      each.kind,
      about.method ?? about.backbone,
      `${about.size} px ${about.channels === 1 ? "grey" : "colour"}`,
      moment(each.created_at),
    ],
    none: "No models yet.",
  }),
];
