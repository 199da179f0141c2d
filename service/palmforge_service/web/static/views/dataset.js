// One dataset: its identities, its report and its shards.

import { get, path, request, unlessMissing } from "../api.js";
import { fill, h } from "../dom.js";
import { count, moment, nameOf, size } from "../format.js";
import {
  alertBox,
  button,
  card,
  columns,
  empty,
  facts,
  figures,
  go,
  growing,
  guarded,
  heading,
  link,
  linkButton,
  quiet,
  row,
  stack,
  table,
} from "../parts.js";
import { codeCard, downloadCode } from "../snippets.js";
import { reportCard } from "./report.js";

const MOST_IMAGES = 60;

export async function datasetView(signal, id) {
  const [dataset, shards, report] = await Promise.all([
    get(path("datasets", id)),
    get(path("datasets", id, "shards")),
    unlessMissing(get(path("datasets", id, "report"))),
  ]);
  const alert = alertBox();
  async function remove() {
    if (!confirm(`Delete ${nameOf(dataset)} and its images? This cannot be undone.`)) return;
    const { models_holding_textures: holders } = await (await request("DELETE", path("datasets", id))).json();
    if (!holders.length) return go("datasets");
    const models = holders.map((model) => h("p", {}, link(model, "models", model)));
    fill(view, heading("Deleted"), card("These models still hold textures of its palms", models));
  }
  const about = facts({
    id,
    made_by: link(dataset.job, "jobs", dataset.job),
    created: moment(dataset.created_at),
    method: dataset.spec.method,
    model: dataset.model && link(dataset.model.id, "models", dataset.model.id),
    terms: dataset.terms,
  });
  const view = stack(
    heading(
      nameOf(dataset),
      `${dataset.synthetic ? "Synthetic" : "Real"} ${dataset.region === "hand" ? "hands" : "palm crops"}`,
      !dataset.synthetic && linkButton("Train a generator", "new", "generator-training", "dataset", id),
      linkButton("Train a recogniser", "new", "recognizer-training", "datasets", id),
      linkButton("Make a report", "new", "report", "dataset", id),
      button("Delete", alert, remove, "danger"),
    ),
    alert,
    card(
      null,
      figures(
        ["Identities", count(dataset.identities)],
        [
          "Images",
          count(dataset.samples),
          dataset.unlabelled > 0 && `${count(dataset.unlabelled)} unlabelled`,
        ],
        [
          "Format",
          `${dataset.size} px`,
          `${dataset.channels === 1 ? "grey" : "colour"} ${dataset.image_format.toUpperCase()}`,
        ],
        ["Size", size(dataset.bytes)],
      ),
    ),
    card(
      "Identities",
      dataset.synthetic ? await browser(dataset) : empty("Real palms are private, and are never shown."),
    ),
    report && reportCard(report, report.job, signal),
    columns(
      stack(card("About", about), shardsCard(shards)),
      codeCard("Download it all", downloadCode(id)).element,
    ),
  );
  return view;
}

async function browser({ id, identities }) {
  const [alert, gallery, note] = [alertBox(), h("div", { class: "gallery" }), quiet()];
  const number = h("input", {
    type: "number",
    min: 0,
    max: identities - 1,
    value: 0,
    required: true,
    "aria-label": "Identity",
  });
  async function show(identity) {
    number.value = identity;
    const base = path("datasets", id, "identities", identity);
    const images = await get(`${base}?limit=${MOST_IMAGES}`);
    // Only the signature is taken from the URL, whose host may be another name of this gateway.
    const image = ({ sample, url }) =>
      h("img", {
        src: `${base}/${sample}${new URL(url).search}`,
        alt: `Identity ${identity}, sample ${sample}`,
      });
    fill(gallery, images.data.map(image));
    note.textContent = images.has_more ? `These are its first ${MOST_IMAGES} samples.` : "";
  }
  const step = (text, by) =>
    button(text, alert, () =>
      show(((((number.valueAsNumber || 0) + by) % identities) + identities) % identities),
    );
  await show(0).catch((error) => (alert.textContent = error.message));
  const controls = h(
    "form",
    { class: "row", onsubmit: guarded(alert, () => show(number.valueAsNumber)) },
    step("Previous", -1),
    number,
    step("Next", 1),
    h("small", {}, `0 to ${count(identities - 1)}`),
  );
  number.addEventListener("change", () => controls.requestSubmit());
  return [controls, alert, gallery, note];
}

function shardsCard({ data, has_more: more }) {
  const cells = (shard, place) => [
    h("a", { href: shard.url, download: true }, `Shard ${place}`),
    count(shard.samples),
    size(shard.bytes),
  ];
  const list = growing(data, (some) => table(["File", "Images", "Size"], some.map(cells)), 10);
  return card("Shards", list, more && quiet(`These are the first ${count(data.length)}.`));
}
