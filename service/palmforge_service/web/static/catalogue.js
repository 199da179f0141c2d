// The project's datasets and models, so that they are chosen and shown by name.

import { get, newest, path } from "./api.js";
import { count, distinct, nameOf } from "./format.js";
import { link } from "./parts.js";

export const originOf = (dataset) => (dataset.synthetic ? (dataset.spec.method ?? "synthetic") : "real");

/** The id in an item of a spec's `datasets`, which may come with a subset. */
export const idOf = (part) => part.dataset ?? part;

/** A spec's datasets, whether it names one or several. */
export const partsOf = (spec) => (spec.dataset ? [spec.dataset] : (spec.datasets ?? []));

/** What a job is about, in a few words. */
export function subjectOf({ input }, stock) {
  const datasets = partsOf(input)
    .map((part) => stock.name(idOf(part)))
    .join(" + ");
  const how = input.method ?? input.backbone ?? (input.model && stock.name(input.model));
  const what = [how, datasets].filter(Boolean).join(" on ");
  return [input.name, what].filter(Boolean).join(" · ");
}

const DESCRIPTIONS = {
  dataset: (each) => `${nameOf(each)} (${originOf(each)}, ${count(each.samples)} images)`,
  model: (each) => `${nameOf(each)} (${each.card.method ?? each.card.backbone ?? each.kind})`,
};

export async function catalogue() {
  const known = new Map();
  const add = (noun, record) => known.set(record.id, { noun, record });
  const [datasets, models] = await Promise.all([newest("datasets"), newest("models")]);
  for (const dataset of datasets) add("dataset", dataset);
  for (const model of models) add("model", model);
  const find = (id) => known.get(id)?.record;
  const name = (id) => (known.has(id) ? nameOf(find(id)) : id);
  return {
    find,
    name,
    /** A link to what an id names. Any other text stays as it is. */
    link: (id) => (known.has(id) ? link(name(id), `${known.get(id).noun}s`, id) : id),
    /** The record, even one too old to be listed. It fails if there is none. */
    async require(noun, key) {
      const record = find(key) ?? (await get(path(`${noun}s`, key)));
      add(noun, record);
      return record;
    },
    /** As `[id, text]`. */
    choices(noun, keep = () => true) {
      const records = [...known.values()].filter((each) => each.noun === noun).map((each) => each.record);
      const texts = distinct(records.map(DESCRIPTIONS[noun]));
      return records.flatMap((record, place) => (keep(record) ? [[record.id, texts[place]]] : []));
    },
  };
}
