import { page } from "../../api.js";
import { isLabelled, parts } from "./shared.js";

/** That of the latest study, if it found that synthetic palms help. */
export async function recommendedMethod() {
  const [latest] = (await page("jobs", { kind: "study", status: "succeeded", limit: 1 })).data;
  return latest?.output.verdict === "helps" && latest.output.method;
}

export const study = {
  title: "Does synthetic data help?",
  main: ["datasets", "minutes", "name", "test_datasets"],

  hints({ preset }) {
    const real = parts((dataset) => isLabelled(dataset) && !dataset.synthetic);
    return {
      datasets: real,
      test_datasets: real,
      minutes: { hidden: preset === "debug" },
      generator: { keep: (model) => model.kind === "generator", unset: "Train one on these palms" },
    };
  },
};
