// A study's answer: the recommendation, the curve behind it, and every recogniser that it tested.

import { partsOf } from "../catalogue.js";
import { lineChart } from "../chart.js";
import { h } from "../dom.js";
import { count, percent, range, words } from "../format.js";
import { badge, card, columns, linkButton, quiet, row, table } from "../parts.js";

const VERDICTS = {
  helps: ["It helps", "good"],
  does_not_help: ["It does not help", "bad"],
  too_few_people: ["Too few people to tell", "doubtful"],
  too_little_time: ["Too little time to tell", "doubtful"],
};
const SAMPLES = 4;

function armName({ name, real, identities }) {
  if (!identities) return name === "real" ? "Real palms alone" : name;
  return `${real ? "Real palms and " : ""}${count(identities)} synthetic${real ? "" : " palms alone"}`;
}

export function studyResult({ input, output }, { stock, wording }) {
  const { verdict, identities, method, condition, far, people } = output;
  const errors = far ? `False rejects at FAR ${far}` : "EER";
  const recommended = ["method", method, "identities", identities, "samples_per_identity", SAMPLES];
  if (stock.find(input.generator)) recommended.push("model", input.generator);
  const own = identities && !input.generator;
  const answer = card(
    null,
    row(h("h2", {}, "Recommendation"), badge(...(VERDICTS[verdict] ?? [words(verdict)]))),
    h("p", { class: "lead" }, wording.sentence(output.recommendation)),
    output.notes.map((note) => quiet(wording.sentence(note))),
    own && quiet("The study kept no generator. To make palms like those it tested, train one and choose it."),
    row(
      linkButton("Open the best model", "models", output.model),
      own && linkButton("Train the generator", "new", "generator-training", "dataset", partsOf(input)[0]),
      identities && linkButton("Generate as recommended", "generate", ...recommended),
    ),
  );
  const curve = {
    x: output.curve.map((point) => point.identities),
    y: output.curve.map((point) => 100 * point.errors),
    bars: output.curve.map((point) => point.interval.map((share) => 100 * share)),
  };
  const figure = (value, interval) => [percent(value), h("br"), h("small", {}, range(interval))];
  const cells = (arm) => [
    [armName(arm), " ", arm.name === output.best && badge("best", "good")],
    figure(arm.errors, arm.interval),
    figure(arm.clean_errors, arm.clean_interval),
  ];
  return [
    answer,
    columns(
      card(
        "How much to make",
        lineChart([curve], { xLabel: "Synthetic identities beside the real palms", yLabel: `${errors}, %` }),
        h("p", {}, `Under ${condition}: ${output.comparison.sentence}`),
        h("p", {}, `As they are: ${output.clean_comparison.sentence}`),
      ),
      card(
        errors,
        table(["Trained on", `Under ${condition}`, "As they are"], output.arms.map(cells)),
        quiet(
          `Trained on ${count(people.trained)} people, and tested on ${count(people.held_back)} others. Intervals are 95%.`,
        ),
      ),
    ),
  ];
}
