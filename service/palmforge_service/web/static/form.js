// Forms made from the API's own schema, so that they follow the specs.

import { get, newest } from "./api.js";
import { h } from "./dom.js";
import { count, nameOf, words } from "./format.js";

let described;
let serial = 0;

/** The schema of a kind of job, with its references resolved, and the synthesis methods. */
export async function describe(kind) {
  described ??= await Promise.all([get("openapi.json"), get("static/methods.json")]);
  const [api, methods] = described;
  const resolve = (_, node) =>
    node?.$ref ? inline(api.components.schemas[node.$ref.split("/").at(-1)]) : node;
  const inline = (node) => JSON.parse(JSON.stringify(node), resolve);
  return {
    schema: inline(api.paths[`/v1/jobs/${kind}`].post.requestBody.content["application/json"].schema),
    methods,
  };
}

/** What the fields that name a dataset or a model can be set to, as `[value, text]`. */
export async function catalogue() {
  const [datasets, models] = await Promise.all([newest("datasets"), newest("models")]);
  const describeDataset = (each) =>
    `${nameOf(each)} (${count(each.samples)} ${each.synthetic ? "synthetic" : "real"})`;
  return {
    datasets: (keep = () => true) => datasets.filter(keep).map((each) => [each.id, describeDataset(each)]),
    models: (keep) => models.filter(keep).map((each) => [each.id, nameOf(each)]),
  };
}

// Each control is `{element, read}`, and reads as undefined when it is left to the spec's default.

function select(options, { value, required, preset }) {
  const items = options.map(([each, text]) =>
    h("option", { value: String(each), selected: each === value }, text),
  );
  const unset = (!required && preset === undefined) || (required && value === undefined);
  const element = h(
    "select",
    { required },
    unset && h("option", { value: "" }, required ? "Choose…" : "Default"),
    items,
  );
  const read = () => options.find(([each]) => String(each) === element.value)?.[0];
  return { element, read: () => (read() === preset ? undefined : read()) };
}

function checklist(options, value = []) {
  const boxes = options.map(([each]) =>
    h("input", { type: "checkbox", value: each, checked: value.includes(each) }),
  );
  const element = boxes.map((box, place) => h("label", { class: "row" }, box, options[place][1]));
  return { element, read: () => boxes.filter((box) => box.checked).map((box) => box.value), group: true };
}

function control(form, options, state) {
  const { value, required, preset } = state;
  if (options) return form.type === "array" ? checklist(options, value) : select(options, state);
  if (form.properties) return { ...fields(form), group: true };
  if (form.type === "boolean")
    return select(
      [
        [true, "yes"],
        [false, "no"],
      ],
      state,
    );
  if (form.type === "array") {
    const element = h("textarea", { rows: 2, placeholder: "One a line" });
    return {
      element,
      read: () =>
        element.value.trim() ? element.value.split("\n").filter((line) => line.trim()) : undefined,
    };
  }
  const bounds = {
    type: "number",
    min: form.minimum,
    max: form.maximum,
    step: form.type === "integer" ? 1 : "any",
  };
  const numeric = form.type !== "string";
  const element = h("input", {
    ...(numeric && bounds),
    required,
    value: value === preset ? null : value,
    placeholder: preset,
  });
  return {
    element,
    read: () => (element.value === "" ? undefined : numeric ? element.valueAsNumber : element.value),
  };
}

function field(name, property, required, choices, value) {
  const forms = (property.anyOf ?? [property]).filter((form) => form.type !== "null");
  const listed = forms.flatMap((form) => form.enum ?? form.const ?? []).map((each) => [each, String(each)]);
  const preset = property.default ?? undefined;
  const made = control(forms[0], choices ?? (listed.length ? listed : null), {
    value: value ?? preset,
    required,
    preset,
  });
  const id = `field-${(serial += 1)}`;
  const help =
    property.description && h("small", { id: `${id}-help` }, property.description.replaceAll("`", ""));
  if (made.group)
    return {
      ...made,
      element: h("fieldset", { class: "field wide" }, h("legend", {}, words(name)), made.element),
    };
  Object.assign(made.element, { id, name });
  if (help) made.element.setAttribute("aria-describedby", help.id);
  return {
    ...made,
    element: h("div", { class: "field" }, h("label", { for: id }, words(name)), made.element, help),
  };
}

/** Controls for some properties of an object's schema. `read` gives those that were set. */
export function fields(schema, names = Object.keys(schema.properties), { choices = {}, values = {} } = {}) {
  const made = names.map((name) =>
    field(
      name,
      schema.properties[name],
      schema.required?.includes(name) ?? false,
      choices[name],
      values[name],
    ),
  );
  const read = () => {
    const entries = made
      .map((each, place) => [names[place], each.read()])
      .filter(([, value]) => value !== undefined);
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  return {
    element: h(
      "div",
      { class: "fields" },
      made.map((each) => each.element),
    ),
    read,
  };
}

/** The `main` fields, then the others folded away, but for those to `skip`. */
export function specFields(schema, { main, skip = [], ...settings }) {
  const others = Object.keys(schema.properties).filter((name) => ![...main, ...skip].includes(name));
  const [first, rest] = [main, others].map((names) => fields(schema, names, settings));
  const more = h("details", {}, h("summary", {}, "More settings"), rest.element);
  // A browser cannot point at a wrong value that is folded away.
  more.addEventListener("invalid", () => (more.open = true), true);
  return { element: first.element, more, read: () => ({ ...first.read(), ...rest.read() }) };
}
