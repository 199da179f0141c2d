import { HIDDEN, hide, named } from "./shared.js";
import { recommendedMethod } from "./study.js";

const TAKEN_OVER = [
  "method",
  "model",
  "samples_per_identity",
  "seed",
  "variation",
  "shard_size",
  "image_format",
  "options",
];

const optionHints = (card, recipes) => (options) => ({
  donors: { hidden: !card?.real_donors },
  backgrounds: { hidden: !card?.backgrounds },
  swap_backgrounds: { hidden: card?.region !== "hand" || !recipes[card.recipe ?? "default"]?.paired },
  max_shared_blocks: { hidden: options.assignment === "paper" },
});

export const synthesis = {
  title: "Generate palms",
  verb: "Generate",
  labels: { model: "Generator" },
  main: ["method", "name", "identities", "samples_per_identity", "seed", "model", "variation", "extend"],

  async defaults({ kinds, methods }) {
    const recommended = kinds.has("study") && (await recommendedMethod());
    const method =
      recommended in methods ? recommended : kinds.get("synthesis").schema.properties.method.default;
    return { method, identities: 100, samples_per_identity: 20 };
  },

  start: (asked, { stock }) => ({
    ...(asked.model && { method: stock.find(asked.model).card.method }),
    ...(asked.extend && { identities: 2 * stock.find(asked.extend).identities }),
    ...asked,
  }),

  hints({ method, model, extend }, { methods, stock }) {
    const extending = {
      keep: (dataset) => dataset.synthetic && dataset.window,
      unset: "Nothing: a new dataset",
    };
    const chosen = methods[method];
    if (extend) {
      const minimum = (stock.find(extend)?.identities ?? 0) + 1;
      return {
        ...hide(true, ...TAKEN_OVER),
        extend: extending,
        identities: { minimum, help: "In all, with its own." },
      };
    }
    const card = stock.find(model ?? chosen?.starter)?.card;
    return {
      method: { choices: named(Object.keys(methods)), required: true, help: "" },
      model: chosen?.starter
        ? {
            keep: (each) => each.card.method === method && each.id !== chosen.starter,
            unset: chosen.starter,
            help: "",
          }
        : HIDDEN,
      extend: extending,
      options: chosen
        ? { schema: chosen.options, rules: optionHints(card, chosen.recipes), help: "" }
        : HIDDEN,
    };
  },

  finish: (values, { stock }) =>
    values.extend
      ? { ...values, samples_per_identity: stock.find(values.extend)?.spec.samples_per_identity ?? 1 }
      : values,
};
