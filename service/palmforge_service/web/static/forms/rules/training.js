import { idOf } from "../../catalogue.js";
import { hasWeights, HIDDEN, hide, isLabelled, isRecognizer, named, parts, recordsOf } from "./shared.js";

const NOBODY = "nobody";
const HELD_BACK = [
  ["open-set-1:1", "Half of the people"],
  ["open-set-1:3", "Three quarters of the people"],
  [NOBODY, "Nobody"],
];
const AFRESH = "Nothing: start afresh";

const holdingBack = {
  labels: { held_back: "Hold back", model: "Fine-tune" },
  added: {
    held_back: {
      type: "string",
      description:
        "Only people who are held back, or another import, can test what is trained on these palms.",
    },
  },
  finish({ held_back: protocol = NOBODY, ...spec }, { stock }) {
    const narrowed = (part) =>
      stock.find(idOf(part))?.synthetic
        ? part
        : { dataset: idOf(part), subset: { ...part.subset, protocol } };
    return protocol === NOBODY ? spec : { ...spec, datasets: spec.datasets?.map(narrowed) };
  },
};

/** What follows from the data, and from the model to fine-tune, whose shape is kept. */
function shapeHints(values, keep, stock) {
  const [datasets, base] = [recordsOf(values.datasets, stock), stock.find(values.model)?.card];
  const fits = (dataset) => keep(dataset) && (base?.region !== "hand" || dataset.region === "hand");
  return {
    ...hide(Boolean(base), "size", "channels"),
    datasets: { ...parts(fits, (values.held_back ?? NOBODY) === NOBODY), help: "" },
    region: { hidden: Boolean(base) || !datasets.every((dataset) => dataset.region === "hand") },
  };
}

export const generatorTraining = {
  ...holdingBack,
  title: "Train a generator",
  main: ["datasets", "held_back", "model", "method", "recipe", "preset", "name"],

  hints(values, { kinds, methods, stock }) {
    const base = stock.find(values.model)?.card;
    const usual = kinds.get("synthesis").schema.properties.method.default;
    const { recipes, takes_donors: donors } = methods[base?.method ?? values.method] ?? methods[usual];
    const recipe = recipes[base?.recipe ?? values.recipe] ?? recipes.default;
    const trainable = Object.keys(methods).filter((name) => Object.keys(methods[name].recipes).length);
    return {
      ...shapeHints(values, (dataset) => !dataset.synthetic, stock),
      subset: HIDDEN,
      held_back: { choices: HELD_BACK, preset: NOBODY },
      model: { keep: (model) => model.kind === "generator" && hasWeights(model), unset: AFRESH },
      method: { hidden: Boolean(base), choices: named(trainable), preset: usual, help: "" },
      recipe: { hidden: Boolean(base) || Object.keys(recipes).length < 2, preset: "default" },
      width: { hidden: Boolean(base) || !recipe.width },
      identity_weight: { hidden: !recipe.identity },
      recognizer: {
        hidden: !recipe.identity || values.identity_weight === 0,
        keep: (model) => isRecognizer(model) && hasWeights(model) && model.card.region === "roi",
      },
      keep_donors: { hidden: !donors },
      skin: { hidden: !recipe.learnt_palms, keep: (model) => model.card.method === "diffusion" },
    };
  },
};

export const recognizerTraining = {
  ...holdingBack,
  title: "Train a recogniser",
  main: ["datasets", "held_back", "model", "backbone", "preset", "name"],

  hints(values, { backbones, default_backbone: usual, stock }) {
    const datasets = recordsOf(values.datasets, stock);
    const real = datasets.filter((dataset) => !dataset.synthetic).length;
    const asPublished = values.preset?.endsWith("-paper");
    const backbone =
      stock.find(values.model)?.card.backbone ?? values.backbone ?? (asPublished ? null : usual);
    return {
      ...shapeHints(values, isLabelled, stock),
      held_back: { hidden: !real, choices: HELD_BACK, required: true },
      model: { keep: (model) => hasWeights(model) && model.card.backbone in backbones, unset: AFRESH },
      backbone: { hidden: Boolean(values.model), choices: named(Object.keys(backbones)), help: "" },
      whiten_on_real: { hidden: !real || !backbones[backbone]?.whitens },
      real_share: { hidden: !real || real === datasets.length },
    };
  },
};
