// The forms for training, evaluation and reports.

import { path, post } from "../api.js";
import { h } from "../dom.js";
import { catalogue, describe, specFields } from "../form.js";
import { alertBox, columns, go, guarded, heading, row } from "../parts.js";
import { codeCard, jobCode } from "../snippets.js";

const FORMS = new Map([
  [
    "generator-training",
    { title: "Train a generator", main: ["dataset", "method", "recipe", "preset", "name"] },
  ],
  [
    "recognizer-training",
    { title: "Train a recogniser", main: ["datasets", "model", "backbone", "preset", "name"] },
  ],
  ["evaluation", { title: "Evaluate a recogniser", main: ["model", "dataset", "protocol"] }],
  ["report", { title: "Report on a dataset", main: ["dataset", "reference"] }],
]);

/** `field` and `id` fill in one field, for a link from a dataset or a model. */
export async function newJobView(signal, kind, field, id) {
  if (!FORMS.has(kind)) throw new Error("There is no such kind of job.");
  const { title, main } = FORMS.get(kind);
  const [{ schema, methods }, stock] = await Promise.all([describe(kind), catalogue()]);
  const [real, recognizers] = [
    stock.datasets((each) => !each.synthetic),
    stock.models((each) => each.kind === "recognizer"),
  ];
  const choices = {
    dataset: kind === "generator-training" ? real : stock.datasets(),
    datasets: stock.datasets(),
    reference: real,
    training_dataset: real,
    model: kind === "evaluation" ? [...recognizers, ["compcode", "CompCode (no training)"]] : recognizers,
    recognizer: recognizers,
    method: Object.keys(methods)
      .filter((name) => methods[name].trainable)
      .map((name) => [name, name]),
  };
  const spec = specFields(schema, { main, choices, values: { [field]: field === "datasets" ? [id] : id } });
  const [alert, code] = [alertBox(), codeCard("The same in code", jobCode(kind, spec.read()))];
  const submit = async () => go("jobs", (await post(path("jobs", kind), spec.read())).id);
  const form = h(
    "form",
    {
      class: "card stack",
      onsubmit: guarded(alert, submit),
      oninput: () => code.show(jobCode(kind, spec.read())),
    },
    spec.element,
    spec.more,
    alert,
    row(h("button", { class: "primary" }, "Start")),
  );
  return [heading(title, schema.description), columns(form, code.element)];
}
