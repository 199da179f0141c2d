// Evaluation scores, and the ROC curves of several evaluations in one chart.

import { newest } from "../api.js";
import { lineChart, MOST_SERIES } from "../chart.js";
import { fill, h } from "../dom.js";
import { count, nameOf, percent } from "../format.js";
import {
  card,
  columns,
  empty,
  figures,
  growing,
  heading,
  link,
  linkButton,
  quiet,
  stack,
  table,
} from "../parts.js";

const rocChart = (curves) =>
  lineChart(
    curves.map(([name, { far, tar }]) => ({ name, x: far, y: tar.map((share) => 100 * share) })),
    { xLabel: "False accept rate", yLabel: "True accepts, %", logX: true },
  );

export function scoresCard(scores) {
  const figure = (label, value, interval) => [label, percent(value), interval?.map(percent).join(" to ")];
  const { intervals } = scores;
  return card(
    "Scores",
    figures(
      figure("EER", scores.eer, intervals.eer),
      figure("Top-1", scores.top1, intervals.top1),
      ...Object.entries(scores.tar_at_far).map(([far, tar]) =>
        figure(`TAR at FAR ${far}`, tar, intervals.tar_at_far[far]),
      ),
    ),
    quiet(
      `${count(scores.genuine_pairs)} genuine and ${count(scores.impostor_pairs)} impostor pairs`,
      `${scores.across_sessions ? ", across sessions" : ""}, of ${count(scores.people)} people. Intervals are 95%. `,
      link("Compare with other evaluations", "compare"),
    ),
    rocChart([["ROC", scores.roc]]),
  );
}

export async function compareView() {
  const [jobs, ...records] = await Promise.all([
    newest("jobs", { kind: "evaluation", status: "succeeded" }),
    newest("datasets"),
    newest("models"),
  ]);
  const top = heading(
    "Compare",
    "Curves are comparable on one dataset and protocol.",
    linkButton("Evaluate a recogniser", "new", "evaluation"),
  );
  if (!jobs.length) return [top, card(null, empty("No evaluation has finished yet."))];
  const names = new Map(records.flat().map((each) => [each.id, nameOf(each)]));
  const title = ({ input }) => {
    const [model, dataset] = [input.model, input.dataset].map((id) => names.get(id) ?? id);
    return `${model} on ${dataset}${input.subset ? " (part)" : ""}${input.shake ? ", shaken" : ""}`;
  };
  const [chosen, chart] = [new Set(jobs.slice(0, 3)), stack()];
  const draw = () =>
    fill(
      chart,
      rocChart([...chosen].map((job) => [title(job), job.output.roc])) ??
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
      title(job),
    ),
    percent(job.output.eer),
    ...["1e-3", "1e-4"].map((far) =>
      far in job.output.tar_at_far ? percent(job.output.tar_at_far[far]) : "–",
    ),
    link(job.input.protocol, "jobs", job.id),
  ];
  draw();
  const list = growing(jobs, (some) =>
    table(["Evaluation", "EER", "TAR at 1e-3", "TAR at 1e-4", "Protocol"], some.map(cells)),
  );
  return [
    top,
    columns(
      card("ROC curves", chart),
      card(
        null,
        list,
        quiet(`The chart holds up to ${MOST_SERIES} curves. A dash is a FAR with too few pairs.`),
      ),
    ),
  ];
}
