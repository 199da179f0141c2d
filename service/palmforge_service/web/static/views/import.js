// Upload photos and import them, or import an earlier upload again.

import { get, path } from "../api.js";
import { jobForm } from "../forms/job-form.js";
import { card, columns, heading, linkButton, quiet, stack } from "../parts.js";
import { reusable } from "../snippets.js";

const HELP = [
  "Put each palm's photos in a folder of its own, or add a table with the columns path and identity, and optionally subject, hand and session. A pattern reads labels out of file names.",
  "Labels are checked against the pixels. An import that stops can be corrected without a second upload.",
  "Photos with no label can still train a generator. Real palms are private, and this page never shows them.",
];

/** `job` names an import to start from. */
export async function importView(signal, { job, ...given }) {
  const earlier = job && reusable((await get(path("jobs", job))).input);
  const form = await jobForm(signal, "import", { ...earlier, ...given });
  return [
    heading(form.title, "Your own palms, to train and evaluate on.", linkButton("Uploads", "uploads")),
    columns(
      form.element,
      stack(
        card(
          "Labels",
          HELP.map((text) => quiet(text)),
        ),
        form.code,
      ),
    ),
  ];
}
