// The lists of jobs, datasets, models and uploads.

import { finished, page, path, poll, request } from "../api.js";
import { catalogue, originOf, subjectOf } from "../catalogue.js";
import { h, slot } from "../dom.js";
import { count, moment, nameOf, size, words } from "../format.js";
import { alertBox, badge, button, card, empty, heading, link, linkButton, row, table } from "../parts.js";

const PAGE = 20;

/** One page at a time. It is refreshed for as long as one of its items is `changing`. */
async function listing(signal, noun, { headings, cells, none, changing = () => false }) {
  const [alert, starts] = [alertBox(), [null]];
  const line = (item) => cells(item, { alert, load });
  const list = slot((items) => (items.length ? table(headings, items.map(line)) : empty(none)));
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

export async function jobsView(signal) {
  const stock = await catalogue();
  return [
    heading("Jobs", "Newest first.", linkButton("New job", "new")),
    await listing(signal, "jobs", {
      headings: ["Job", "Status", "Progress", "Created"],
      cells: (job) => [
        [link(words(job.kind), "jobs", job.id), h("br"), h("small", {}, subjectOf(job, stock))],
        badge(job.status),
        job.progress.total ? `${Math.floor((100 * job.progress.completed) / job.progress.total)}%` : "",
        moment(job.created_at),
      ],
      none: ["No jobs yet. ", link("Generate some palms", "generate"), "."],
      changing: (job) => !finished(job),
    }),
  ];
}

export const datasetsView = async (signal) => [
  heading(
    "Datasets",
    "Newest first.",
    linkButton("Generate", "generate"),
    linkButton("Import", "import"),
    linkButton("Register", "new", "dataset-registration"),
  ),
  await listing(signal, "datasets", {
    headings: ["Dataset", "Origin", "Images", "Identities", "Size", "Created"],
    cells: (each) => [
      link(nameOf(each), "datasets", each.id),
      each.synthetic
        ? row(badge(originOf(each), "synthetic"), each.private && badge("private"))
        : badge("real"),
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
    linkButton("Register", "new", "model-registration"),
  ),
  await listing(signal, "models", {
    headings: ["Model", "Kind", "Method or backbone", "Images", "Created"],
    cells: ({ card: about, ...each }) => [
      link(nameOf(each), "models", each.id),
      words(each.kind),
      about.method ?? about.backbone,
      `${about.size} px ${about.channels === 1 ? "grey" : "colour"}`,
      moment(each.created_at),
    ],
    none: "No models yet.",
  }),
];

export const uploadsView = async (signal) => [
  heading("Uploads", "Deleting one leaves the dataset or model that was made from it."),
  await listing(signal, "uploads", {
    headings: ["Uploaded", "Size", "Actions", "Id"],
    cells({ id, bytes, created_at: created }, { alert, load }) {
      async function remove() {
        if (!confirm("Delete this upload? This cannot be undone.")) return;
        await request("DELETE", path("uploads", id));
        await load();
      }
      const actions = row(
        linkButton("Import", "import", "upload", id),
        button("Delete", alert, remove, "danger"),
      );
      return [moment(created), size(bytes), actions, h("small", {}, id)];
    },
    none: "No uploads.",
  }),
];
