// Upload photos, and submit their import.

import { page, path, post, upload } from "../api.js";
import { h } from "../dom.js";
import { describe, specFields } from "../form.js";
import { alertBox, card, columns, go, guarded, heading, quiet, row } from "../parts.js";
import { tarOf } from "../tar.js";

const ARCHIVE = /\.(zip|tar|tgz|gz|bz2|xz)$/i;

export async function importView() {
  // The listing asks for the key now, rather than after a long upload.
  const [{ schema }] = await Promise.all([describe("import"), page("datasets", { limit: 1 })]);
  const spec = specFields(schema, {
    main: ["kind", "name"],
    skip: ["upload"],
    choices: {
      kind: [
        ["hand", "Whole hands"],
        ["roi", "Palm crops"],
      ],
    },
  });
  const [alert, bar] = [alertBox(), h("progress", { hidden: true, "aria-label": "Upload" })];
  let [files, uploaded] = [[], null];
  const pickers = [
    { id: "files", multiple: true },
    { id: "folder", webkitdirectory: true },
  ].map((attributes) => h("input", { type: "file", ...attributes, onchange: choose }));
  function choose({ target }) {
    // Hidden files, which an import ignores, stay on this machine.
    [files, uploaded] = [[...target.files].filter((file) => !/\/\./.test(file.webkitRelativePath)), null];
    pickers.find((picker) => picker !== target).value = "";
  }
  async function submit() {
    if (!files.length) throw new Error("Choose an archive, some photos or a folder.");
    const archives = files.filter((file) => !file.webkitRelativePath && ARCHIVE.test(file.name));
    if (archives.length && files.length > 1) throw new Error("Choose one archive by itself, or only photos.");
    bar.hidden = false;
    uploaded ??= await upload(archives[0] ?? tarOf(files), (share) => (bar.value = share)).finally(
      () => (bar.hidden = true),
    );
    go("jobs", (await post(path("jobs", "import"), { ...spec.read(), upload: uploaded.id })).id);
  }
  const labels = ["A zip, a tar or photos", "Or a folder"];
  const form = h(
    "form",
    { class: "card stack", onsubmit: guarded(alert, submit) },
    pickers.map((picker, place) =>
      h("div", { class: "field" }, h("label", { for: picker.id }, labels[place]), picker),
    ),
    spec.element,
    spec.more,
    bar,
    alert,
    row(h("button", { class: "primary" }, "Upload and import")),
  );
  const help = card(
    "Labels",
    quiet(
      "Put each palm's photos in a folder of its own, or add a labels.csv with the columns path and identity, and optionally subject, hand and session.",
    ),
    quiet("Photos with no label can still train a generator."),
    quiet(
      "Each refused photo is listed with its reason. Real palms are private, and this page never shows them.",
    ),
  );
  return [heading("Import photos", "Your own palms, to train and evaluate on."), columns(form, help)];
}
