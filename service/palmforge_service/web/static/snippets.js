// The curl and Python that do what the page did. They name the key's variable, never the key.

import { apiKey } from "./api.js";
import { h } from "./dom.js";
import { alertBox, button, card, row } from "./parts.js";

const gateway = () => new URL(".", location.href).href.slice(0, -1);
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const curl = (target, ...flags) =>
  [
    `curl -sS ${quoted(`${gateway()}/v1/${target}`)}`,
    ...(apiKey() ? ['-H "Authorization: Bearer $PALMFORGE_API_KEY"'] : []),
    ...flags,
  ].join(" \\\n  ");

function literal(value) {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map((entry) => entry.map(literal).join(": "))
    .join(", ")}}`;
}

function python(...lines) {
  const note = apiKey() ? "  # Reads PALMFORGE_API_KEY." : "";
  return ["import palmforge", "", `client = palmforge.Client(${literal(gateway())})${note}`, ...lines].join(
    "\n",
  );
}

export function jobCode(kind, input) {
  const { upload, ...rest } = input;
  // Used again with other photos, the collection that the gateway made up would merge their labels.
  if (/^collection-[0-9a-f]+$/.test(rest.collection)) delete rest.collection;
  const entries = Object.entries(rest).filter(([, value]) => value !== null);
  const body = JSON.stringify({ ...(upload && { upload: "UPLOAD_ID" }), ...Object.fromEntries(entries) });
  const [target, archive] =
    kind === "model-registration" ? ["models", "model.zip"] : [`jobs/${kind}`, "photos.zip"];
  const submit = curl(target, "-H 'Content-Type: application/json'", `-d ${quoted(body)}`);
  return {
    curl: upload
      ? `${curl("uploads", `-X POST -T ${archive}`)}\n\n# Put its id in place of UPLOAD_ID.\n${submit}`
      : submit,
    Python: python(
      "job = client.run(",
      `    ${literal(kind)},`,
      ...(upload ? [`    upload=client.upload(${literal(archive)}).id,`] : []),
      ...entries.map(([name, value]) => `    ${name}=${literal(value)},`),
      ")",
      "print(job.output)",
    ),
  };
}

export const downloadCode = (id) => ({
  Command: `palmforge download ${id} --out palms --server ${quoted(gateway())}`,
  Python: python(`client.download(${literal(id)}, "palms")`),
  curl: curl(`datasets/${id}/shards`),
});

/** Code in several languages, with a button that copies it. `show` replaces the code. */
export function codeCard(title, initial) {
  let [code, language] = [initial, Object.keys(initial)[0]];
  const [text, said, alert] = [
    h("pre", { tabindex: 0, role: "group", "aria-label": "Code" }),
    h("small", { role: "status" }),
    alertBox(),
  ];
  const tabs = Object.keys(initial).map((name) =>
    h("button", { type: "button", onclick: () => show(code, name) }, name),
  );
  function show(next, chosen = language) {
    [code, language, text.textContent, said.textContent] = [next, chosen, next[chosen], ""];
    for (const tab of tabs) tab.ariaPressed = tab.textContent === language;
  }
  async function copy() {
    // Browsers keep the clipboard from pages that are served over plain HTTP.
    if (navigator.clipboard) await navigator.clipboard.writeText(text.textContent);
    else getSelection().selectAllChildren(text);
    said.textContent = navigator.clipboard ? "Copied" : "Selected: press Ctrl+C";
  }
  show(initial);
  const controls = h("div", { class: "row spread" }, row(tabs), row(said, button("Copy", alert, copy)));
  return { element: card(title, controls, text, alert), show };
}
