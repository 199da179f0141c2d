// One job: its progress while it runs, and its result.

import { finished, get, path, poll, post, request } from "../api.js";
import { catalogue, subjectOf } from "../catalogue.js";
import { lineChart } from "../chart.js";
import { fill, h, slot } from "../dom.js";
import { count, decimal, duration, moment, words } from "../format.js";
import { wordingOf } from "../forms/wording.js";
import {
  alertBox,
  badge,
  button,
  card,
  columns,
  facts,
  heading,
  linkButton,
  notice,
  picture,
  quiet,
  row,
  stack,
} from "../parts.js";
import { evaluationResult } from "../results/evaluation.js";
import { importResult, skippedCards } from "../results/import.js";
import { reportCard } from "../results/report.js";
import { studyResult } from "../results/study.js";
import { describe } from "../schema.js";
import { codeCard, jobCode } from "../snippets.js";

const RESULTS = new Map([
  ["evaluation", evaluationResult],
  ["import", importResult],
  ["report", ({ id, output }, view) => reportCard(output.report, id, view)],
  ["study", studyResult],
]);

/** A kind with no view of its own shows its output as it is. */
function plainResult({ output: { dataset, model, ...rest } }, { stock }) {
  return Object.keys(rest).length > 0 && card("Result", facts(rest, { text: stock.link }));
}

export async function jobView(signal, id) {
  let [job, described, stock] = await Promise.all([get(path("jobs", id)), describe(), catalogue()]);
  const kind = described.kinds.get(job.kind === "preview" ? "synthesis" : job.kind);
  const wording = wordingOf(kind, described, stock);
  const [alert, outage, bar, counts] = [
    alertBox(),
    alertBox(),
    h("progress", { "aria-label": "Progress" }),
    quiet(),
  ];
  const view = { signal, stock, wording, alert };

  const [status, curves, result] = [
    slot(badge),
    slot(curvesCard),
    slot(() => (RESULTS.get(job.kind) ?? plainResult)(job, view)),
  ];
  Object.assign(status.element, { role: "status", tabIndex: -1 });
  const problem = slot(({ error, waiting }) => [
    error && alertBox(wording.sentence(error.message)),
    waiting && notice(waiting),
  ]);
  const sheet = slot(({ name }) =>
    card(
      "Generated images",
      picture(path("jobs", id, "files", name), "The generator's latest images", signal),
    ),
  );
  const skipped = stack();
  const links = slot(({ dataset, model }) =>
    row(
      dataset && linkButton("Open the dataset", "datasets", dataset),
      model && linkButton("Open the model", "models", model),
    ),
  );

  // Cancel and Retry are far apart, so that a second click on one never lands on the other.
  let following;
  const steer = (text, action) =>
    button(text, alert, async () => {
      await follow(await post(path("jobs", id, action)));
      status.element.focus();
    });
  const cancel = steer("Cancel", "cancel");
  const freed = h("small", { "aria-live": "polite" });
  async function free() {
    if (!confirm("Delete the work that this job keeps? A retry then starts from the beginning.")) return;
    await request("DELETE", path("jobs", id, "work"));
    freed.textContent = "Its work is deleted.";
  }
  const stopped = row(
    job.kind === "import" && linkButton("Correct the import", "import", "job", id),
    steer("Retry", "retry"),
    button("Delete its work", alert, free, "danger"),
    freed,
  );

  async function show(now) {
    job = now;
    const [{ details }, succeeded] = [job.progress, job.status === "succeeded"];
    status.show(job.status);
    problem.show({ error: job.error, waiting: job.notice });
    [bar.value, counts.textContent] = [shareDone(job), progressLine(job)];
    [cancel.hidden, stopped.hidden, freed.textContent] = [finished(job), !finished(job) || succeeded, ""];
    curves.show(details.curves?.length ? details.curves : null);
    for (const each of [links, result]) each.show(succeeded ? job.output : null);
    if (details.sheet || finished(now)) {
      const files = (await get(path("jobs", id, "files"))).data;
      sheet.show(files.find(({ name }) => name === (details.sheet ?? "preview.png")));
      if (job.kind === "import") fill(skipped, await skippedCards(id, files, view));
    }
    return finished(now);
  }
  /** An answer that was asked for before a cancel or a retry is out of date, and is dropped. */
  async function follow(first) {
    const mine = (following = {});
    if (await show(first).catch(() => false)) return;
    poll(signal, outage, async () => {
      const now = await get(path("jobs", id));
      return mine !== following || show(now);
    });
  }
  await follow(job);
  const lead = [subjectOf(job, stock), moment(job.created_at)].filter(Boolean).join(" · ");
  return [
    heading(words(job.kind), lead, links.element, cancel),
    card(null, row(status.element, counts), bar, problem.element, stopped, alert, outage),
    [result.element, skipped, curves.element, sheet.element],
    columns(
      card("Input", facts({ job: id, ...job.input }, { text: stock.link, label: wording.label })),
      codeCard("The same in code", jobCode(kind, job.input)).element,
    ),
  ];
}

const isPlanning = ({ status, progress }) =>
  status === "running" && !progress.completed && "planned" in progress.details;

function shareDone(job) {
  const { total, completed, details } = job.progress;
  if (job.status === "succeeded") return 1;
  return isPlanning(job) ? details.planned / details.identities : completed / (total || 1);
}

function progressLine(job) {
  const { kind, status, progress, started_at: started, completed_at: ended } = job;
  const { total, completed, rate, eta_seconds: eta, details } = progress;
  const left = (seconds) => seconds && `${duration(seconds)} left`;
  const running = status === "running";
  let parts = [
    total && `${count(completed)} of ${count(total)}`,
    running && [details.stage, rate && `${decimal(rate)} a second`, left(eta)],
  ];
  // A study counts the seconds of its budget.
  if (kind === "study") parts = [running && [details.stage, left(total - completed)]];
  if (isPlanning(job))
    parts = [
      `Planning: ${count(details.planned)} of ${count(details.identities)} identities`,
      left(details.eta_seconds),
    ];
  const took = started && ended && `in ${duration((new Date(ended) - new Date(started)) / 1000)}`;
  return [...parts, took].flat().filter(Boolean).join(" · ");
}

/** A chart for each loss, since their scales differ. */
function curvesCard(points) {
  const losses = [...new Set(points.flatMap(Object.keys))].filter((name) => name !== "step");
  const x = points.map((point) => point.step);
  const chart = (name) =>
    lineChart([{ name, x, y: points.map((point) => point[name]) }], { xLabel: "Step", yLabel: words(name) });
  return card("Loss curves", h("div", { class: "charts" }, losses.map(chart)));
}
