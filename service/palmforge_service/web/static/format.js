// Values as words.

export const count = (value) => value.toLocaleString("en");
export const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(2)}%`);
export const range = (interval) => interval?.map(percent).join(" to ");
export const decimal = (value) =>
  Number.isInteger(value) ? count(value) : String(Number(value.toPrecision(4)));
export const nameOf = (record) => record.name ?? record.id;
export const moment = (iso) =>
  iso && new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function words(name) {
  const spaced = name
    .replace(/_|(?<=[a-z]{2})-/g, " ")
    .replace(/\b(rloc|gan|kl|eer|far|tar)\b/g, (word) => word.toUpperCase())
    .replace("recognizer", "recogniser");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** Texts that are alike get a number, counted from the last, so that it stays when newer ones arrive. */
export function distinct(texts) {
  const [totals, left] = [new Map(), new Map()];
  for (const text of texts) totals.set(text, (totals.get(text) ?? 0) + 1);
  return texts.map((text) => {
    left.set(text, (left.get(text) ?? totals.get(text) + 1) - 1);
    return totals.get(text) > 1 ? `${text} #${left.get(text)}` : text;
  });
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
