// Values as words.

export const count = (value) => value.toLocaleString("en");
export const percent = (share) => `${(100 * share).toFixed(2)}%`;
export const decimal = (value) =>
  Number.isInteger(value) ? count(value) : String(Number(value.toPrecision(4)));
export const nameOf = (record) => record.name ?? record.id;
export const moment = (iso) =>
  iso && new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function words(name) {
  const spaced = name.replace(/[_-]/g, " ").replace(/\b(rloc|gan|kl)\b/g, (word) => word.toUpperCase());
  return spaced[0].toUpperCase() + spaced.slice(1);
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
