// One model: its card, its thresholds and its files.

import { get, path, request } from "../api.js";
import { catalogue } from "../catalogue.js";
import { count, moment, nameOf, size, words } from "../format.js";
import { hasWeights } from "../forms/rules/shared.js";
import {
  alertBox,
  button,
  card,
  columns,
  facts,
  go,
  heading,
  link,
  linkButton,
  quiet,
  saveFile,
  stack,
  table,
} from "../parts.js";
import { codeCard, modelCode } from "../snippets.js";

const DEPLOYMENT = "deployment.json";

export async function modelView(signal, key) {
  const [model, stock] = await Promise.all([get(path("models", key)), catalogue()]);
  const [{ id }, alert, generator] = [model, alertBox(), model.kind === "generator"];
  const file = (name) => path("models", id, "files", name);
  const calibration =
    model.files.some(({ name }) => name === DEPLOYMENT) && (await get(file(DEPLOYMENT))).calibration;
  const calibrated = Object.keys(calibration?.thresholds ?? {}).length > 0;
  async function remove() {
    if (!confirm(`Delete ${nameOf(model)}? This cannot be undone.`)) return;
    await request("DELETE", path("models", id));
    go(signal, "models");
  }
  const about = facts({
    id,
    made_by: model.job && link("Its job", "jobs", model.job),
    created: moment(model.created_at),
    trained_on: model.datasets.map(stock.link),
    ...model.card,
    format_version: null,
    population: null,
  });
  const cells = ({ name, bytes }) => [
    name,
    size(bytes),
    button("Save", alert, () => saveFile(file(name), name, signal)),
  ];
  const files = card(
    "Files",
    table(["File", "Size", "Download"], model.files.map(cells)),
    model.holds_real_textures && quiet("It also holds textures of real palms, which downloads leave out."),
  );
  const thresholds = calibrated
    ? thresholdsOf(calibration)
    : quiet("It has none yet. An evaluation on real people whom it has not seen records them.");
  return [
    heading(
      nameOf(model),
      words(model.kind),
      generator
        ? linkButton("Generate", "generate", "model", id)
        : linkButton("Evaluate", "new", "evaluation", "model", id),
      hasWeights(model) && linkButton("Fine-tune", "new", `${model.kind}-training`, "model", id),
      !model.starter && button("Delete", alert, remove, "danger"),
    ),
    alert,
    columns(
      card("Card", about),
      stack(
        !generator && card("Thresholds", thresholds),
        codeCard(calibrated ? "A login" : "Download it all", modelCode(id, calibrated)).element,
        files,
      ),
    ),
  ];
}

const thresholdsOf = ({ thresholds, people, conditions }) => [
  table(
    ["False accept rate", "Threshold"],
    Object.entries(thresholds).map(([far, score]) => [far, score.toFixed(4)]),
  ),
  quiet(
    `Measured on ${count(people)} people${conditions.length ? `, and under ${conditions.join(" and ")}` : ""}.`,
  ),
];
