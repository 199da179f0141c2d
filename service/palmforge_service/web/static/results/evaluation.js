// An evaluation's scores. One that an earlier release made, or whose dataset is deleted, lacks some parts.

import { lineChart } from "../chart.js";
import { h } from "../dom.js";
import { count, percent, range } from "../format.js";
import { card, columns, figures, link, longTable, quiet, table } from "../parts.js";

export const rocChart = (curves) =>
  lineChart(
    curves.map(([name, { far, tar }]) => ({ name, x: far, y: tar.map((share) => 100 * share) })),
    { xLabel: "False accept rate", yLabel: "True accepts, %", logX: true },
  );

const score = (value) => value?.toFixed(4) ?? "–";

export function evaluationResult({ input, output: scores }, { stock, wording }) {
  const { intervals, conditions = {}, by = {}, worst_pairs: worst = {}, notes = [] } = scores;
  const rate = ([far, tar]) => [
    far,
    [percent(tar), " ", h("small", {}, range(intervals.tar_at_far[far]))],
    score(scores.thresholds?.[far]),
  ];
  const rates = Object.entries(scores.tar_at_far).map(rate);
  const summary = card(
    "Scores",
    figures(
      ["EER", percent(scores.eer), range(intervals.eer)],
      scores.top1 !== null && ["Top-1", percent(scores.top1), range(intervals.top1)],
    ),
    rates.length > 0 && table(["False accept rate", "True accepts", "Threshold"], rates),
    quiet(
      `${count(scores.genuine_pairs)} genuine and ${count(scores.impostor_pairs)} impostor pairs`,
      `${scores.across_sessions ? ", across sessions" : ""}, of ${count(scores.people)} people. Intervals are 95%.`,
    ),
    scores.calibrated &&
      rates.length > 0 &&
      quiet("The thresholds are now in the download of ", stock.link(input.model), "."),
    notes.map((note) => quiet(wording.sentence(note))),
  );
  const pairs = [
    ["One palm, least alike", worst.genuine],
    ["Two palms, most alike", worst.impostor],
  ].flatMap(([title, some]) => (some?.length ? [pairsCard(title, some, stock)] : []));
  return [
    columns(
      summary,
      card("ROC curve", rocChart([["ROC", scores.roc]]), link("Compare with other evaluations", "compare")),
    ),
    Object.keys(conditions).length > 0 && conditionsCard(scores),
    Object.entries(by).map(([column, groups]) => groupsCard(column, groups, scores, stock)),
    pairs.length > 0 && columns(pairs),
  ];
}

const atThreshold = ({ operating_point: point }) =>
  quiet(`Accepts are at the threshold ${score(point.threshold)}.`);

function conditionsCard(scores) {
  const cells = ([name, { tar, far, eer, top1 }]) => [name, ...[tar, far, eer, top1].map(percent)];
  const rows = [["As they are", scores], ...Object.entries(scores.conditions)].map(cells);
  return card(
    "By condition",
    table(["Photos", "True accepts", "False accepts", "EER", "Top-1"], rows),
    atThreshold(scores),
  );
}

function groupsCard(column, groups, scores, stock) {
  const cells = ([value, { tar, far, people, images }]) => [
    stock.name(value) || "(blank)",
    ...[tar, far].map(percent),
    ...[people, images].map(count),
  ];
  const worstFirst = Object.entries(groups).sort(([, a], [, b]) => (a.tar ?? 1) - (b.tar ?? 1));
  const headings = ["Value", "True accepts", "False accepts", "People", "Images"];
  return card(`By ${column}`, longTable(headings, worstFirst, cells, 10), atThreshold(scores));
}

function pairsCard(title, pairs, stock) {
  const several = new Set(pairs.flatMap(({ images }) => images.map(({ dataset }) => dataset))).size > 1;
  const name = ({ dataset, path, identity, sample }) =>
    h(
      "div",
      {},
      path || `Identity ${identity}, sample ${sample}`,
      several && h("small", {}, ` ${stock.name(dataset)}`),
    );
  return card(
    title,
    table(
      ["Images", "Score"],
      pairs.map((pair) => [pair.images.map(name), score(pair.score)]),
    ),
  );
}
