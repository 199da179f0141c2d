// The ROC curves of several evaluations in one chart.

import { newest } from "../api.js";
import { catalogue, idOf, partsOf } from "../catalogue.js";
import { MOST_SERIES } from "../chart.js";
import { fill, h } from "../dom.js";
import { distinct, moment, percent } from "../format.js";
import { card, empty, heading, link, linkButton, longTable, quiet, stack } from "../parts.js";
import { rocChart } from "../results/evaluation.js";

/** Everything in a spec that moves its curve. */
function titleOf({ input }, stock) {
  const names = (parts) =>
    parts.map((part) => stock.name(idOf(part)) + (part.subset || input.subset ? " (part)" : "")).join(" + ");
  const parts = [
    `${stock.name(input.model)} on ${names(partsOf(input))}`,
    input.probes?.length && `probed by ${names(input.probes)}`,
    input.protocol,
    Number.isInteger(input.fold) && `fold ${input.fold}`,
    input.enrol === "random" && "one image enrolled",
    input.shake && "shaken",
  ];
  return parts.filter(Boolean).join(", ");
}

export async function compareView() {
  const [jobs, stock] = await Promise.all([
    newest("jobs", { kind: "evaluation", status: "succeeded" }),
    catalogue(),
  ]);
  const top = heading(
    "Compare",
    "Curves are comparable on one dataset and protocol.",
    linkButton("Evaluate a recogniser", "new", "evaluation"),
  );
  if (!jobs.length) return [top, card(null, empty("No evaluation has finished yet."))];
  const titles = new Map(
    distinct(jobs.map((job) => titleOf(job, stock))).map((title, place) => [jobs[place], title]),
  );
  const [chosen, chart] = [new Set(jobs.slice(0, 3)), stack()];
  const draw = () =>
    fill(
      chart,
      rocChart([...chosen].map((job) => [titles.get(job), job.output.roc])) ??
        empty("Tick the evaluations to draw."),
    );
  const tick = (job) => (event) => {
    if (!event.target.checked) chosen.delete(job);
    else if (chosen.size < MOST_SERIES) chosen.add(job);
    else event.target.checked = false;
    draw();
  };
  const cells = (job) => [
    h(
      "label",
      { class: "row" },
      h("input", { type: "checkbox", checked: chosen.has(job), onchange: tick(job) }),
      titles.get(job),
    ),
    percent(job.output.eer),
    ...["1e-3", "1e-4"].map((far) => percent(job.output.tar_at_far[far] ?? null)),
    link(moment(job.created_at), "jobs", job.id),
  ];
  draw();
  return [
    top,
    card("ROC curves", chart),
    card(
      null,
      longTable(["Evaluation", "EER", "TAR at 1e-3", "TAR at 1e-4", "Job"], jobs, cells),
      quiet(`The chart holds up to ${MOST_SERIES} curves. A dash is a FAR with too few pairs.`),
    ),
  ];
}
