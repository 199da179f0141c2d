// A dataset's report: the verdict, then each figure beside real palms'. An earlier release's has neither.

import { path } from "../api.js";
import { h } from "../dom.js";
import { count, decimal, percent } from "../format.js";
import { badge, bullets, card, picture, quiet, row, table } from "../parts.js";

const fixed = (digits) => (value) => value.toFixed(digits);
const distinct = ({ distinct: some, examined }) => `${count(some)} of ${count(examined)}`;

// Each is a label, a path into the report and into its `real`, and a format.
const FIGURES = [
  ["Distinct identities", "identities", distinct],
  ["Similarity between identities", "identities.mean_similarity", fixed(3)],
  ["Similarity within an identity", "consistency.similarity.mean", fixed(3)],
  ["Images nearer to another identity", "consistency.stray_share", percent],
  ["Variety of pixels, in grey levels", "variety.pixels", fixed(1)],
  ["Variety of brightness, in grey levels", "variety.brightness", fixed(1)],
  ["Contrast of creases", "texture.contrast", fixed(3)],
  ["Texture between the lines", "texture.coverage", fixed(2)],
  ["Grain", "texture.grain", fixed(2)],
  ["FID", "realism.fid", decimal],
  ["KID", "realism.kid", decimal],
];

// Each is a label, the paths of the dataset's figure and of real strangers', and a format.
const LEAKS = [
  ["Similarity to the nearest training palm", "synthetic.mean", "unseen.mean", fixed(3)],
  ["Images with a patch of a training palm", "pieces.synthetic_share", "pieces.unseen_share", percent],
  [
    "Distance to the nearest training outline",
    "outlines.synthetic_distance",
    "outlines.unseen_distance",
    fixed(2),
  ],
];

const at = (record, route) => route.split(".").reduce((part, name) => part?.[name], record) ?? null;
const beside = (label, own, real, format) =>
  own === null ? [] : [[label, format(own), real === null ? "–" : format(real)]];

export function reportCard(report, jobId, { signal, stock }) {
  const { verdict, findings, real, leakage, closest_pairs: pairs, notes } = report;
  const rows = [
    ...FIGURES.flatMap(([label, route, format]) => beside(label, at(report, route), at(real, route), format)),
    ...LEAKS.flatMap(([label, own, unseen, format]) =>
      beside(label, at(leakage, own), at(leakage, unseen), format),
    ),
  ];
  const pair = ({ identities: both, similarity, picture: name }) => {
    const caption = `Identities ${both.join(" and ")}`;
    const image = name && picture(path("jobs", jobId, "files", name), caption, signal);
    return h("figure", {}, image, h("figcaption", {}, `${caption}: ${similarity.toFixed(3)}`));
  };
  return card(
    null,
    row(h("h2", {}, "Report"), verdict && badge(verdict)),
    findings && bullets(findings),
    table(["Figure", "This dataset", "Real palms"], rows),
    quiet(
      `Judged by ${stock.name(report.recognizer)}, on ${count(report.images_examined)} images.`,
      real && ` The real palms are ${real.source.split(", ").map(stock.name).join(", ")}.`,
    ),
    notes.map((note) => quiet(note.replaceAll("`", ""))),
    pairs.length > 0 && [
      h("h3", {}, "The closest pairs"),
      h("div", { class: "gallery pairs" }, pairs.map(pair)),
    ],
  );
}
