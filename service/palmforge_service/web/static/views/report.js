// A dataset's report.

import { path } from "../api.js";
import { h } from "../dom.js";
import { count, decimal, percent } from "../format.js";
import { card, figures, picture, quiet } from "../parts.js";

export function reportCard(report, jobId, signal) {
  const { identities, consistency, variety, realism, leakage, closest_pairs: pairs, notes } = report;
  const pair = ({ identities: both, similarity, picture: name }) => {
    const caption = `Identities ${both.join(" and ")}`;
    const image = name && picture(path("jobs", jobId, "files", name), caption, signal);
    return h("figure", {}, image, h("figcaption", {}, `${caption}: ${similarity.toFixed(3)}`));
  };
  return card(
    "Report",
    quiet(`Judged by ${report.recognizer}, on ${count(report.images_examined)} images.`),
    figures(
      identities && [
        "Distinct identities",
        count(identities.distinct),
        `of ${count(identities.examined)} examined`,
      ],
      consistency && [
        "Consistency",
        consistency.similarity.mean.toFixed(3),
        "mean similarity within an identity",
      ],
      consistency && ["Strays", percent(consistency.stray_share), "are nearer to another identity"],
      variety && [
        "Variety",
        variety.pixels.toFixed(1),
        `grey levels a pixel, and ${variety.brightness.toFixed(1)} in brightness`,
      ],
      realism && ["FID", decimal(realism.fid), `KID ${decimal(realism.kid)}, by ${realism.extractor}`],
      leakage && [
        "Leakage",
        percent(leakage.closer_than_unseen),
        "are closer to a training palm than an unseen palm is. 50% is none.",
      ],
    ),
    notes.map((note) => quiet(note.replaceAll("`", ""))),
    pairs.length > 0 && [
      h("h3", {}, "The closest pairs"),
      h("div", { class: "gallery pairs" }, pairs.map(pair)),
    ],
  );
}
