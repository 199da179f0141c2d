// The curl and Python that do what the page did. They name the key's variable, never the key.

import { apiKey } from "./api.js";
import { h } from "./dom.js";
import { alertBox, button, card, row } from "./parts.js";

const gateway = () => new URL(".", location.href).href.slice(0, -1);
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const curl = (target, ...flags) =>
  [
    `curl -sS ${quoted(`${gateway()}/${target}`)}`,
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

const FILES = {
  import: "photos.zip",
  "model-registration": "model.zip",
  "dataset-registration": "palms.tar",
};

/** Used again with other photos, a collection that the gateway made up would merge their labels. */
export const reusable = ({ collection, ...input }) =>
  Object.fromEntries(
    Object.entries({
      ...input,
      collection: /^collection-[0-9a-f]+$/.test(collection) ? null : collection,
    }).filter(([, value]) => value !== null && value !== undefined),
  );

export function jobCode({ name, target }, input) {
  const spec = reusable(input);
  const files = Object.entries({ upload: FILES[name] ?? "upload.zip", labels: "labels.csv" }).filter(
    ([field]) => spec.upload && spec[field],
  );
  const mark = (field) => `${field.toUpperCase()}_ID`;
  const send = ([field, file]) => {
    const flags = [`-X POST -T ${file}`, ...(field === "labels" ? ["-H 'Content-Type: text/csv'"] : [])];
    return `# Put the id that this gives in place of ${mark(field)}.\n${curl("v1/uploads", ...flags)}`;
  };
  const body = JSON.stringify({
    ...spec,
    ...Object.fromEntries(files.map(([field]) => [field, mark(field)])),
  });
  const argument = ([field, value]) => {
    const file = new Map(files).get(field);
    return `    ${field}=${file ? `client.upload(${literal(file)}).id` : literal(value)},`;
  };
  return {
    curl: [
      ...files.map(send),
      curl(target, "-H 'Content-Type: application/json'", `-d ${quoted(body)}`),
    ].join("\n\n"),
    Python: python(
      "job = client.run(",
      `    ${literal(name)},`,
      ...Object.entries(spec).map(argument),
      ")",
      "print(job.output)",
    ),
  };
}

export const command = (verb, id, out) =>
  `palmforge ${verb} ${id} --out ${out} --server ${quoted(gateway())}`;

export const datasetCode = (id) => ({
  Command: command("download", id, "palms"),
  Python: python(`client.download(${literal(id)}, "palms")`),
  curl: `${curl(`v1/datasets/${id}/archive`, "--fail")} | tar -x`,
});

const LOGIN = [
  'recognizer = palmforge.Recognizer("model")',
  'template = recognizer.enrol(["first.jpg", "second.jpg"])',
  'print(recognizer.verify(template, "later.jpg"))',
];

export const modelCode = (id, login) => ({
  Python: python(`client.download_model(${literal(id)}, "model")`, ...(login ? LOGIN : [])),
  Command: command("models download", id, "model"),
});

/** Code in several languages, with a button that copies it. `show` replaces the code. */
export function codeCard(title, initial, ...above) {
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
  return { element: card(title, above, controls, text, alert), show };
}
