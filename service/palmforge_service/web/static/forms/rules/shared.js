// What the rules of several kinds have in common.

import { idOf } from "../../catalogue.js";

export const HIDDEN = { hidden: true };
export const named = (names) => names.map((name) => [name, name]);
export const hide = (hidden, ...names) => Object.fromEntries(names.map((name) => [name, { hidden }]));

export const isLabelled = (dataset) => dataset.identities > 0;
export const isRecognizer = (model) => model.kind === "recognizer";
export const hasWeights = (model) => model.files.some(({ name }) => name === "model.safetensors");

/** The records of a list of datasets, as far as they still exist. */
export const recordsOf = (parts = [], stock) =>
  parts.flatMap((part) => (part && stock.find(idOf(part))) ?? []);

/** The hint of a list of datasets. With `split` false, a part cannot name a protocol of its own. */
export function parts(keep, split = true) {
  const rules = ({ protocol }) => ({
    protocol: { label: "Split", hidden: !split, unset: "None" },
    part: { label: "Side", hidden: !protocol },
    fold: { hidden: protocol !== "closed-set", required: true },
  });
  return { keep, rules: () => ({ subset: { rules } }) };
}
