// Controls for files. They read as an upload's id, or as a stand-in until `send` has made the upload.

import { newToken, upload } from "../api.js";
import { h } from "../dom.js";
import { moment, size } from "../format.js";
import { notice } from "../parts.js";
import { tarOf } from "../tar.js";

const ARCHIVE = /\.(zip|tar|tgz|gz|bz2|xz)$/i;

/** `earlier` is an upload that serves until files are chosen. `pack` makes the body out of them. */
function picker(inputs, { earlier, required, type, pack }) {
  let [files, id, token] = [[], earlier?.id, null];
  const bar = h("progress", { hidden: true, "aria-label": "Upload" });
  const kept = earlier && notice(`Already uploaded: ${size(earlier.bytes)}, ${moment(earlier.created_at)}.`);
  function choose({ target }) {
    // Hidden files, which a job ignores, stay on this machine.
    files = [...target.files].filter((file) => !/\/\./.test(file.webkitRelativePath));
    [id, token] = [files.length ? undefined : earlier?.id, newToken()];
    for (const input of inputs) if (input !== target) input.value = "";
    if (kept) kept.hidden = files.length > 0;
  }
  async function send() {
    if (id) return id;
    const [content, sending] = [pack(files), token];
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    bar.hidden = false;
    try {
      const made = await upload(content, { type, token }, (share) => (bar.value = share));
      if (sending === token) id = made.id;
      return made.id;
    } finally {
      removeEventListener("beforeunload", warn);
      bar.hidden = true;
    }
  }
  for (const input of inputs) input.addEventListener("input", choose);
  return { kept, bar, send, read: () => id ?? (required || files.length ? "chosen" : undefined) };
}

function archiveOf(files) {
  if (!files.length) throw new Error("Choose an archive, some files or a folder.");
  const archives = files.filter((file) => !file.webkitRelativePath && ARCHIVE.test(file.name));
  if (archives.length && files.length > 1)
    throw new Error("Choose one archive by itself, or only other files.");
  return archives[0] ?? tarOf(files);
}

export function archivePicker(earlier, required) {
  const inputs = [
    h("input", { type: "file", multiple: true }),
    h("input", { type: "file", webkitdirectory: true }),
  ];
  const made = picker(inputs, { earlier, required, type: "application/octet-stream", pack: archiveOf });
  const labelled = ["A zip, a tar or files", "Or a folder"].map((text, place) =>
    h("label", { class: "field" }, text, inputs[place]),
  );
  return { ...made, element: [made.kept, labelled, made.bar] };
}

export function tablePicker(earlier) {
  const input = h("input", { type: "file", required: !earlier });
  const made = picker([input], { earlier, type: "text/csv", pack: ([file]) => file });
  return { ...made, input, wide: true, element: [made.kept, input, made.bar] };
}
