// What an import took, and what it left out or doubts.

import { get, path } from "../api.js";
import { count, words } from "../format.js";
import { badge, button, card, figures, longTable, quiet, row, saveFile } from "../parts.js";

const ALWAYS = ["accepted", "rejected", "identities"];
const IF_ANY = ["unlabelled", "missing", "ignored", "strays"];

const LISTS = [
  {
    name: "refused.json",
    title: "Refused photos",
    headings: ["Photo", "Why"],
    cells: (each) => [each.path, [badge(each.reason.replaceAll("_", " ")), " ", each.message]],
  },
  {
    name: "strays.json",
    title: "Photos that belie their label",
    headings: ["Photo", "Label", "Why"],
    cells: (each) => [each.path, each.label, each.message],
  },
  { name: "ignored.json", title: "Files that are not photos", headings: ["File"], cells: (each) => [each] },
];

export const importResult = ({ output }, { wording }) =>
  card(
    "Photos",
    figures(
      ...[...ALWAYS, ...IF_ANY.filter((name) => output[name])].map((name) => [
        words(name),
        count(output[name]),
      ]),
    ),
    output.labels && quiet(wording.sentence(`Labels from ${output.labels}. `), output.label_check),
  );

/** The lists are files of the job, which a failed import has too. */
export function skippedCards(jobId, files, { signal, alert }) {
  async function listCard({ name, title, headings, cells }) {
    const target = path("jobs", jobId, "files", name);
    const items = files.some((file) => file.name === name) ? await get(target) : [];
    const save = button("Save the list", alert, () => saveFile(target, name, signal));
    return items.length > 0 && card(title, longTable(headings, items, cells), row(save));
  }
  return Promise.all(LISTS.map(listCard));
}
