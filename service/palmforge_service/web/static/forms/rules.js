// What the schemas do not say about the kinds of job. A kind that is not listed gets its schema's plain form.
//
//   title, verb, labels   Words.
//   main                  The fields that are not folded away.
//   added, finish         Fields of the form alone, and what turns the form's values into a spec.
//   defaults, start       The first values, and those that follow from the address.
//   hints                 From the values to each field's hint (see fields.js). A setting that would be refused is hidden.

import { importing } from "./rules/importing.js";
import { evaluation, report } from "./rules/measuring.js";
import { study } from "./rules/study.js";
import { synthesis } from "./rules/synthesis.js";
import { generatorTraining, recognizerTraining } from "./rules/training.js";

const PLAIN = {
  verb: "Start",
  labels: {},
  defaults: () => ({}),
  start: (asked) => asked,
  hints: () => ({}),
  finish: (values) => values,
};
const RULES = new Map([
  ["synthesis", synthesis],
  ["import", importing],
  ["generator-training", generatorTraining],
  ["recognizer-training", recognizerTraining],
  ["evaluation", evaluation],
  ["report", report],
  ["study", study],
]);

export const rulesOf = (kind) => ({ ...PLAIN, ...RULES.get(kind) });
