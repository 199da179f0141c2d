// One job: its progress while it runs, and its result.

import { finished, get, path, poll, post } from "../api.js";
import { lineChart } from "../chart.js";
import { h, slot } from "../dom.js";
import { count, decimal, duration, moment, words } from "../format.js";
import {
  alertBox,
  badge,
  button,
  card,
  columns,
  facts,
  figures,
  growing,
  heading,
  linkButton,
  picture,
  quiet,
  row,
  saveFile,
  table,
} from "../parts.js";
import { codeCard, jobCode } from "../snippets.js";
import { scoresCard } from "./compare.js";
import { reportCard } from "./report.js";

export async function jobView(signal, id) {
  let job = await get(path("jobs", id));
  const file = (name) => path("jobs", id, "files", name);
  const [alert, outage, bar, counts] = [
    alertBox(),
    alertBox(),
    h("progress", { "aria-label": "Progress" }),
    quiet(),
  ];
  const [status, problem] = [
    slot(badge),
    slot(({ error, notice }) => [
      error && alertBox(error.message),
      notice && h("p", { class: "notice" }, notice),
    ]),
  ];
  status.element.role = "status";
  const [curves, result] = [slot(curvesCard), slot(() => resultOf(job, signal))];
  const sheet = slot(({ name }) =>
    card("Generated images", picture(file(name), "The generator's latest images", signal)),
  );
  const refusals = slot((photos) =>
    refusalsCard(
      photos,
      button("Save the list", alert, () => saveFile(file("refused.json"), "refused.json", signal)),
    ),
  );
  const links = slot(({ dataset, model }) =>
    row(
      dataset && linkButton("Open the dataset", "datasets", dataset),
      model && linkButton("Open the model", "models", model),
    ),
  );
  // One button for both, so that it keeps the focus.
  const steer = button("", alert, async () => {
    const retrying = finished(job);
    await show(await post(path("jobs", id, retrying ? "retry" : "cancel")));
    if (retrying) follow();
  });

  async function show(now) {
    job = now;
    const { total, completed, details } = job.progress;
    status.show(job.status);
    problem.show({ error: job.error, notice: job.notice });
    bar.value = job.status === "succeeded" ? 1 : completed / (total || 1);
    counts.textContent = progressLine(job);
    [steer.textContent, steer.hidden] = [finished(job) ? "Retry" : "Cancel", job.status === "succeeded"];
    curves.show(details.curves?.length ? details.curves : null);
    for (const each of [links, result]) each.show(job.status === "succeeded" ? job.output : null);
    if (details.sheet || (job.kind === "import" && finished(job))) {
      const files = (await get(path("jobs", id, "files"))).data;
      sheet.show(files.find(({ name }) => name === details.sheet));
      const refused = files.some(({ name }) => name === "refused.json") && (await get(file("refused.json")));
      refusals.show(refused.length ? refused : null);
    }
    return finished(job);
  }
  const follow = () => poll(signal, outage, async () => show(await get(path("jobs", id))));
  if (!(await show(job))) follow();
  return [
    heading(words(job.kind), `${job.input.name ?? job.id} · ${moment(job.created_at)}`, links.element, steer),
    card(null, row(status.element, counts), bar, problem.element, alert, outage),
    [result, refusals, curves, sheet].map((each) => each.element),
    columns(
      card("Input", facts({ job: job.id, ...job.input })),
      codeCard("The same in code", jobCode(job.kind, job.input)).element,
    ),
  ];
}

function progressLine({ status, progress, started_at: started, completed_at: ended }) {
  const { total, completed, rate, eta_seconds: eta, details } = progress;
  const running = status === "running" && [
    details.stage,
    rate && `${decimal(rate)} a second`,
    eta && `${duration(eta)} left`,
  ];
  const took = started && ended && `in ${duration((new Date(ended) - new Date(started)) / 1000)}`;
  return [total && `${count(completed)} of ${count(total)}`, running, took]
    .flat()
    .filter(Boolean)
    .join(" · ");
}

function resultOf({ id, kind, output }, signal) {
  if (kind === "evaluation") return scoresCard(output);
  if (kind === "report") return reportCard(output.report, id, signal);
  if (kind !== "import") return null;
  const shown = ["accepted", "rejected", "identities", "unlabelled", "missing"].filter(
    (name, place) => place < 3 || output[name],
  );
  return card("Photos", figures(...shown.map((name) => [words(name), count(output[name])])));
}

/** A chart for each loss, since their scales differ. */
function curvesCard(points) {
  const losses = [...new Set(points.flatMap(Object.keys))].filter((name) => name !== "step");
  const x = points.map((point) => point.step);
  const chart = (name) =>
    lineChart([{ name, x, y: points.map((point) => point[name]) }], { xLabel: "Step", yLabel: words(name) });
  return card("Loss curves", h("div", { class: "charts" }, losses.map(chart)));
}

function refusalsCard(photos, save) {
  const draw = (some) =>
    table(
      ["Photo", "Why"],
      some.map((each) => [each.path, [badge(each.reason.replaceAll("_", " ")), " ", each.message]]),
    );
  return card("Refused photos", growing(photos, draw), row(save));
}
