const SOURCES = [
  ["auto", "Its table, or else its folders"],
  ["folders", "Its folders"],
  ["pattern", "A pattern in its paths"],
  ["table", "One of its several tables"],
  ["labels", "A separate table"],
];
const KINDS = [
  ["hand", "Whole hands"],
  ["roi", "Palm crops"],
];

function sourceOf({ labels, pattern, table, folders = "auto", per_palm: perPalm }) {
  if (labels || pattern) return labels ? "labels" : "pattern";
  if (table && table !== "none") return "table";
  return table || perPalm || folders !== "auto" ? "folders" : "auto";
}

export const importing = {
  title: "Import photos",
  verb: "Import",
  labels: { upload: "Photos", source: "Labels from", labels: "Separate table", per_palm: "Photos a palm" },
  added: { source: { type: "string", default: "auto" } },
  main: [
    "upload",
    "kind",
    "name",
    "source",
    "folders",
    "pattern",
    "per_palm",
    "table",
    "labels",
    "trust_labels",
  ],

  start: (asked) => ({
    ...asked,
    source: sourceOf(asked),
    table: asked.table === "none" ? undefined : asked.table,
  }),

  hints: ({ kind, source }) => ({
    upload: { help: "" },
    kind: { choices: KINDS },
    frame_size: { hidden: kind !== "hand" },
    source: { choices: SOURCES },
    folders: { hidden: source !== "folders" },
    pattern: { hidden: source !== "pattern", required: true },
    per_palm: { hidden: source !== "folders" && source !== "pattern" },
    table: { hidden: source !== "table", required: true, help: "Its path in the upload." },
    labels: { hidden: source !== "labels", help: "It replaces any table among the photos." },
  }),

  finish: ({ source, ...spec }) => (source === "folders" ? { ...spec, table: "none" } : spec),
};
