import { get, path, unlessMissing } from "../../api.js";
import { HIDDEN, isLabelled, isRecognizer, parts, recordsOf } from "./shared.js";

const COMPCODE = "compcode";

/** The datasets that a recogniser can read. */
const readable = (model) => (dataset) =>
  isLabelled(dataset) && (model?.card.region !== "hand" || dataset.region === "hand");

/** The test on the people whom a model's training held back. */
async function heldBack(model, stock) {
  const job = model?.job && (await unlessMissing(get(path("jobs", model.job))));
  const split = (job?.input.datasets ?? []).filter(
    ({ dataset, subset }) => subset?.protocol && subset.part === "train" && stock.find(dataset),
  );
  if (!split.length) return {};
  const { protocol, fold } = split[0].subset;
  const alike = split.filter(({ subset }) => subset.protocol === protocol && subset.fold === fold);
  return { protocol, fold, datasets: alike.map(({ dataset }) => dataset) };
}

export const evaluation = {
  title: "Evaluate a recogniser",
  labels: { model: "Recogniser", by: "Score by" },
  main: ["model", "protocol", "fold", "datasets", "probes", "conditions", "by"],

  start: async (asked, { stock }) => ({ ...(await heldBack(stock.find(asked.model), stock)), ...asked }),

  hints({ model: id, protocol, fold, datasets = [], probes = [] }, { stock }) {
    const [model, closed] = [stock.find(id), protocol === "closed-set"];
    const tested = parts(readable(model), !protocol);
    const synthetic = recordsOf([...datasets, ...probes], stock).some((dataset) => dataset.synthetic);
    return {
      model: { keep: isRecognizer, also: [[COMPCODE, "CompCode (no training)"]], help: "" },
      datasets: tested,
      probes: { ...tested, hidden: closed },
      subset: HIDDEN,
      fold: { hidden: !closed },
      enrol: { hidden: closed && fold === undefined },
      calibrate: { hidden: !model || model.starter || closed || synthetic },
    };
  },
};

export const report = {
  labels: { model: "Recogniser" },
  main: ["datasets", "references"],

  hints({ model }, { stock }) {
    const keep = readable(stock.find(model));
    const real = parts((dataset) => keep(dataset) && !dataset.synthetic);
    return {
      model: { keep: isRecognizer },
      datasets: { ...parts(keep), help: "Several are judged as one." },
      references: real,
      reference_subset: HIDDEN,
      training_datasets: real,
    };
  },
};
