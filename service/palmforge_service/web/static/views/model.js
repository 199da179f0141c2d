// One model: its card and its files.

import { get, path, request } from "../api.js";
import { moment, nameOf, size, words } from "../format.js";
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
  table,
} from "../parts.js";

export async function modelView(signal, id) {
  const [model, alert] = [await get(path("models", id)), alertBox()];
  async function remove() {
    if (!confirm(`Delete ${nameOf(model)}? This cannot be undone.`)) return;
    await request("DELETE", path("models", id));
    go("models");
  }
  const uses =
    model.kind === "generator"
      ? linkButton("Generate", "generate", id)
      : [
          linkButton("Evaluate", "new", "evaluation", "model", id),
          linkButton("Fine-tune", "new", "recognizer-training", "model", id),
        ];
  const about = facts({
    id,
    made_by: model.job && link(model.job, "jobs", model.job),
    created: moment(model.created_at),
    trained_on: model.datasets.map((dataset) => link(dataset, "datasets", dataset)),
    ...model.card,
    format_version: null,
  });
  const cells = ({ name, bytes }) => [
    name,
    size(bytes),
    button("Save", alert, () => saveFile(path("models", id, "files", name), name, signal)),
  ];
  const files = card(
    "Files",
    table(["File", "Size", "Download"], model.files.map(cells)),
    model.holds_real_textures && quiet("It also holds textures of real palms, which downloads leave out."),
  );
  return [
    heading(
      nameOf(model),
      words(model.kind),
      uses,
      !model.starter && button("Delete", alert, remove, "danger"),
    ),
    alert,
    columns(card("Card", about), files),
  ];
}
