// Controls for one value. Each is `{element, input, read}`, where `input` is what its label points at.
// It starts from `value`, tells `set` of each change, and reads as undefined where the spec's default holds.

import { h } from "../dom.js";

function watched(element, set, held, read = held) {
  element.addEventListener("input", () => set(held()));
  return { element, input: element, read };
}

/** `choices` are `[value, text]`. `unset` says what choosing none of them means. */
export function select(choices, { required, preset, unset = "Default" }, { value = preset, set }) {
  const find = (wanted) => choices.find(([each]) => String(each) === String(wanted))?.[0];
  const start = find(value) ?? find(preset);
  const element = h(
    "select",
    { required },
    find(preset) === undefined && h("option", { value: "" }, required ? "Choose…" : unset),
    choices.map(([each, text]) => h("option", { value: String(each), selected: each === start }, text)),
  );
  const held = () => find(element.value);
  return watched(element, set, held, () => (required || held() !== preset ? held() : undefined));
}

export function textbox(form, { required, preset, minimum = form.minimum }, { value, set }) {
  const numeric = form.type !== "string";
  const bounds = {
    type: "number",
    min: minimum,
    max: form.maximum,
    step: form.type === "integer" ? 1 : "any",
  };
  const element = h("input", { ...(numeric && bounds), required, value, placeholder: preset });
  return watched(element, set, () =>
    element.value === "" ? undefined : numeric ? element.valueAsNumber : element.value,
  );
}

export function lines({ required }, { value = [], set }) {
  const element = h("textarea", { rows: 2, required, placeholder: "One a line" }, value.join("\n"));
  return watched(element, set, () => {
    const items = element.value.split("\n").filter((line) => line.trim());
    return items.length ? items : undefined;
  });
}

/** For a value of which the schema says nothing. */
export function json({ required }, { value, set }) {
  const element = h("textarea", { rows: 2, required, placeholder: "JSON" }, JSON.stringify(value));
  return watched(element, set, () => {
    element.setCustomValidity("");
    try {
      return element.value.trim() ? JSON.parse(element.value) : undefined;
    } catch {
      element.setCustomValidity("This is not JSON.");
    }
  });
}
