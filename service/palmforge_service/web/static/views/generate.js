// Preview a synthesis spec, and submit it. A sheet is shown only while the form would make its palms.

import { apiKey, blob, finished, get, path, poll, request } from "../api.js";
import { fill } from "../dom.js";
import { jobForm } from "../forms/job-form.js";
import { alertBox, button, card, columns, empty, heading, picture, quiet, row, stack } from "../parts.js";

// The last sheet, and what it shows. It outlives the view, as the form does.
let last;

/** The part of a spec that decides which palms it gives. */
const palmsOf = ({ method, model, seed, variation, options, extend }) =>
  JSON.stringify([apiKey(), method, model, seed, variation, options, extend]);

const isPrivate = ({ options = {} }) => Object.values(options).includes("real");

export async function generateView(signal, given) {
  const [alert, sheet] = [alertBox(), stack()];
  const previewButton = button("Preview", alert, preview);
  const form = await jobForm(signal, "synthesis", given, { alert, actions: previewButton, onChange: show });
  let shown;

  function show(spec) {
    const current = last?.palms === palmsOf(spec) ? last : null;
    previewButton.hidden = isPrivate(spec);
    if (current && current === shown) return;
    shown = current;
    if (current) {
      const others = !spec.extend && button("Other palms", alert, () => preview(true));
      fill(
        sheet,
        picture(current.image, "Contact sheet of the preview", signal),
        row(quiet("One identity a row."), others),
      );
    } else if (isPrivate(spec)) fill(sheet, empty("Pieces of real palms are private, and are never shown."));
    else
      fill(
        sheet,
        empty(`${last ? "The settings have changed. " : ""}Preview shows the first palms of this spec.`),
      );
  }

  async function preview(afresh = false) {
    if (!form.element.reportValidity()) return;
    // The seed goes into the form, so that the job makes the palms that were shown.
    const { seed } = form.element.elements;
    if (seed && (afresh || !seed.value)) {
      seed.value = Math.floor(Math.random() * 2 ** 48);
      seed.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const spec = form.read();
    try {
      const response = await request("POST", path("previews"), { body: spec });
      const image = await (response.status === 200 ? response.blob() : awaited(await response.json()));
      last = { palms: palmsOf(spec), image };
    } catch (error) {
      throw new Error(form.wording.sentence(error.message));
    } finally {
      show(form.read());
    }
  }

  /** The sheet of a preview that no worker made at once. */
  async function awaited(job) {
    shown = null;
    fill(sheet, empty(job.notice ?? "Waiting for a worker."));
    await poll(signal, alert, async () => finished((job = await get(path("jobs", job.id)))));
    if (job.status !== "succeeded") throw new Error(job.error?.message ?? `The preview is ${job.status}.`);
    return blob(path("jobs", job.id, "files", job.output.file));
  }

  show(form.read());
  return [
    heading(form.title, "A labelled dataset of synthetic palms, as WebDataset shards."),
    columns(form.element, stack(card("Preview", sheet), form.code)),
  ];
}
