// The kinds of job, and the form of any of them.

import { jobForm } from "../forms/job-form.js";
import { words } from "../format.js";
import { card, columns, heading, link, table } from "../parts.js";
import { describe } from "../schema.js";

const OWN_VIEWS = new Map([
  ["synthesis", "generate"],
  ["import", "import"],
]);

export async function kindsView() {
  const cells = ({ name, title }) => [
    link(words(name), ...(OWN_VIEWS.has(name) ? [OWN_VIEWS.get(name)] : ["new", name])),
    title,
  ];
  const kinds = [...(await describe()).kinds.values()];
  return [heading("New job"), card(null, table(["Kind", "What it does"], kinds.map(cells)))];
}

export async function newJobView(signal, kind, given) {
  const form = await jobForm(signal, kind, given);
  const about = form.wording.sentence(form.kind.schema.description ?? "");
  return [heading(form.title, about), columns(form.element, form.code)];
}
