// Preview a synthesis spec, and submit it.

import { blob, finished, get, path, poll, post, request } from "../api.js";
import { fill, h } from "../dom.js";
import { catalogue, describe, fields, specFields } from "../form.js";
import {
  alertBox,
  button,
  card,
  columns,
  empty,
  go,
  guarded,
  heading,
  picture,
  quiet,
  row,
  stack,
} from "../parts.js";
import { codeCard, jobCode } from "../snippets.js";

export async function generateView(signal, model) {
  const [{ schema, methods }, stock] = await Promise.all([describe("synthesis"), catalogue()]);
  const method = model ? (await get(path("models", model))).card.method : Object.keys(methods)[0];
  const spec = specFields(schema, {
    main: ["method", "name", "identities", "samples_per_identity", "seed"],
    skip: ["model", "options"],
    choices: { method: Object.keys(methods).map((name) => [name, name]) },
    values: { method, identities: 100, samples_per_identity: 20 },
  });
  const [alert, sheet, modelHolder, optionsHolder] = [alertBox(), stack(), stack(), stack()];
  let generator, options;
  function chooseMethod() {
    const chosen = spec.read().method;
    const choices = { model: stock.models((each) => each.card.method === chosen) };
    generator = fields(schema, methods[chosen].trainable ? ["model"] : [], { choices, values: { model } });
    options = fields(methods[chosen].options);
    fill(modelHolder, methods[chosen].trainable && generator.element);
    fill(optionsHolder, options.element);
  }
  const read = () => ({
    ...spec.read(),
    ...generator.read(),
    ...(options.read() && { options: options.read() }),
  });
  chooseMethod();
  spec.element.append(modelHolder);
  spec.more.append(optionsHolder);

  const code = codeCard("The same in code", jobCode("synthesis", read()));
  const showCode = () => code.show(jobCode("synthesis", read()));
  async function preview() {
    if (!form.reportValidity()) return;
    const response = await request("POST", path("previews"), read());
    // The seed stays in the form, so that the job makes the palms that were shown.
    form.elements.seed.value = response.headers.get("Palmforge-Seed");
    showCode();
    const image =
      response.status === 200
        ? await response.blob()
        : await awaited(await response.json(), sheet, alert, signal);
    const others = () => {
      form.elements.seed.value = "";
      return preview();
    };
    fill(
      sheet,
      picture(image, "Contact sheet of the preview", signal),
      row(quiet("One identity a row."), button("Other palms", alert, others)),
    );
  }
  const submit = async () => go("jobs", (await post(path("jobs", "synthesis"), read())).id);
  const form = h(
    "form",
    { class: "card stack", onsubmit: guarded(alert, submit), oninput: showCode },
    spec.element,
    spec.more,
    alert,
    row(button("Preview", alert, preview), h("button", { class: "primary" }, "Generate")),
  );
  form.elements.method.addEventListener("input", chooseMethod);
  fill(sheet, empty("Preview shows the first palms of this spec."));
  return [
    heading("Generate palms", "A labelled dataset of synthetic palms, as WebDataset shards."),
    columns(form, stack(card("Preview", sheet), code.element)),
  ];
}

/** The sheet of a preview that no worker made at once. */
async function awaited(job, holder, alert, signal) {
  fill(holder, empty(job.notice ?? "Waiting for a worker."));
  await poll(signal, alert, async () => finished((job = await get(path("jobs", job.id)))));
  if (job.status !== "succeeded") throw new Error(job.error?.message ?? `The preview is ${job.status}.`);
  return blob(path("jobs", job.id, "files", job.output.file));
}
