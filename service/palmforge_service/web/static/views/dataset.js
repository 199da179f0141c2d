// One dataset: its identities, its report and its download.

import { get, path, request, signed, unlessMissing } from "../api.js";
import { catalogue } from "../catalogue.js";
import { fill, h } from "../dom.js";
import { count, moment, nameOf, size } from "../format.js";
import {
  alertBox,
  announce,
  bullets,
  button,
  card,
  columns,
  facts,
  figures,
  go,
  heading,
  link,
  linkButton,
  quiet,
  row,
  saveUrl,
  stack,
} from "../parts.js";
import { reportCard } from "../results/report.js";
import { codeCard, command, datasetCode } from "../snippets.js";

const MOST_IMAGES = 60;

export async function datasetView(signal, key) {
  const [dataset, report, stock] = await Promise.all([
    get(path("datasets", key)),
    unlessMissing(get(path("datasets", key, "report"))),
    catalogue(),
  ]);
  const [{ id, spec, synthetic }, alert] = [dataset, alertBox()];
  async function remove() {
    if (!confirm(`Delete ${nameOf(dataset)} and its images? This cannot be undone.`)) return;
    const left = tracesOf(await (await request("DELETE", path("datasets", id))).json(), stock);
    if (!left.length) go(signal, "datasets");
    else if (signal.aborted) announce(stack(`${nameOf(dataset)} is deleted.`, left));
    else fill(view, heading("Deleted", "Delete these too, to remove every trace."), left);
  }
  const about = facts({
    id,
    made_by: link("Its job", "jobs", dataset.job),
    created: moment(dataset.created_at),
    method: spec.method,
    generator: dataset.model && stock.link(dataset.model.id),
    variation: spec.variation,
    seed: spec.seed,
    extends: spec.extend && stock.link(spec.extend),
    collection: spec.collection,
    terms: dataset.terms,
  });
  const view = stack(
    heading(
      nameOf(dataset),
      `${synthetic ? "Synthetic" : "Real"} ${dataset.region === "hand" ? "hands" : "palm crops"}`,
      usesOf(dataset),
      button("Delete", alert, remove, "danger"),
    ),
    alert,
    card(null, sizesOf(dataset)),
    dataset.private
      ? codeCard(
          "Identities",
          { Command: command("crops", id, "crops") },
          quiet(
            "Real palms, and pieces of them, are private and never shown. This copies them to your own machine.",
          ),
        ).element
      : card("Identities", await browser(dataset)),
    report && reportCard(report, report.job, { signal, stock }),
    columns(card("About", about), downloadCard(dataset)),
  );
  return view;
}

function usesOf({ id, synthetic, identities, window }) {
  const job = (text, kind) => linkButton(text, "new", kind, "dataset", id);
  return [
    synthetic && window && linkButton("Extend", "generate", "extend", id),
    !synthetic && identities > 1 && linkButton("Run a study", "study", "dataset", id),
    !synthetic && job("Train a generator", "generator-training"),
    identities > 1 && [job("Train a recogniser", "recognizer-training"), job("Make a report", "report")],
  ];
}

const sizesOf = ({ identities, samples, unlabelled, channels, bytes, shards, ...dataset }) =>
  figures(
    ["Identities", count(identities)],
    ["Images", count(samples), unlabelled > 0 && `${count(unlabelled)} unlabelled`],
    [
      "Format",
      `${dataset.size} px`,
      `${channels === 1 ? "grey" : "colour"} ${dataset.image_format.toUpperCase()}`,
    ],
    ["Size", size(bytes), `${count(shards)} ${shards === 1 ? "shard" : "shards"}`],
  );

/** What a deletion left that may hold its palms. */
const tracesOf = (deleted, stock) =>
  [
    ["These models still hold textures of its palms", deleted.models_holding_textures.map(stock.link)],
    ["These datasets hold pieces of its palms", deleted.datasets_holding_pieces.map(stock.link)],
    ["These unused uploads may hold its photos", deleted.uploads_left.map((id) => link(id, "uploads"))],
  ].flatMap(([title, items]) => (items.length ? [card(title, bullets(items))] : []));

function downloadCard({ id, bytes }) {
  const [alert, archive] = [alertBox(), path("datasets", id, "archive")];
  const save = async () => saveUrl(signed(archive, (await get(`${archive}/link`)).url), `${id}.tar`);
  const offer = row(
    button("Download", alert, save),
    h("small", {}, `The whole folder, as one tar of ${size(bytes)}.`),
  );
  return codeCard("Download it all", datasetCode(id), offer, alert).element;
}

async function browser({ id, identities }) {
  const [alert, gallery, note] = [alertBox(), h("div", { class: "gallery" }), quiet()];
  const number = h("input", {
    type: "number",
    min: 0,
    max: identities - 1,
    required: true,
    "aria-label": "Identity",
  });
  let wanted;
  async function show(identity) {
    const base = path("datasets", id, "identities", identity);
    const mine = (wanted = get(`${base}?limit=${MOST_IMAGES}`));
    [number.value, alert.textContent] = [identity, ""];
    // The places stay, so that the page does not jump, but no longer show the identity before.
    fill(
      gallery,
      [...gallery.children].map(() => h("div")),
    );
    try {
      const images = await mine;
      if (mine !== wanted) return;
      const image = ({ sample, url }) =>
        h("img", { src: signed(`${base}/${sample}`, url), alt: `Identity ${identity}, sample ${sample}` });
      fill(gallery, images.data.map(image));
      note.textContent = images.has_more ? `These are its first ${MOST_IMAGES} samples.` : "";
    } catch (error) {
      if (mine === wanted) alert.textContent = error.message;
    }
  }
  const move = (by) =>
    show((((Math.trunc(number.valueAsNumber || 0) + by) % identities) + identities) % identities);
  const step = (text, by) => h("button", { type: "button", onclick: () => move(by) }, text);
  number.addEventListener("change", () => number.reportValidity() && move(0));
  await show(0);
  return [
    row(step("Previous", -1), number, step("Next", 1), h("small", {}, `0 to ${count(identities - 1)}`)),
    alert,
    gallery,
    note,
  ];
}
