// Controls for any schema. A hint says what the schema cannot:
//
//   hidden    It would be refused or ignored now. Its value is kept for later, but not sent.
//   choices   `[value, text]`; or for a dataset or model, `keep`, a filter, and `also`, further choices.
//   rules     For an object: a function from its values to its own fields' hints.
//   label, help, required, preset, unset, minimum, schema and control replace what the schema would give.

import { fill, h } from "../dom.js";
import { words } from "../format.js";
import { formsOf, refersTo } from "../schema.js";
import { json, lines, select, textbox } from "./inputs.js";

const CUSTOM = "custom";
const YES_NO = [
  [true, "yes"],
  [false, "no"],
];
let serial = 0;

const listed = (form) =>
  form.type === "boolean"
    ? YES_NO
    : [form.enum ?? form.const ?? []].flat().map((each) => [each, String(each)]);
const tight = (...children) => h("div", { class: "stack tight" }, children);

/** `place` is `{value, set}`, with the form's `stock` of datasets and models and its `wording`. */
function control(property, hint, place) {
  if (hint.control) return hint.control();
  const forms = formsOf(property);
  const [array, object] = [forms.find((form) => form.items), forms.find((form) => form.properties)];
  const choices = hint.choices ?? forms.flatMap(listed);
  if (array) {
    const plain = array.items.type === "string" && !array.items.enum && !hint.choices;
    return plain ? lines(hint, place) : rows(array, hint, place);
  }
  if (refersTo(property)) return object ? part(object, hint, place) : reference(hint, place);
  if (choices.length)
    return object ? namedOrCustom(choices, object, hint, place) : select(choices, hint, place);
  if (object) return group(object, hint, place);
  return ["string", "integer", "number"].includes(forms[0].type)
    ? textbox(forms[0], hint, place)
    : json(hint, place);
}

/** One that has been deleted stays chosen, and is refused, so that no other takes its place unseen. */
function reference(hint, place) {
  const { value, stock } = place;
  const gone = value && !stock.find(value) && !hint.choices.some(([each]) => each === value);
  return select([...hint.choices, ...(gone ? [[value, `${value} (deleted)`]] : [])], hint, place);
}

function group(schema, hint, place) {
  const values = typeof place.value === "object" ? { ...place.value } : {};
  const required = hint.required ? schema.required : [];
  const made = fields({ ...schema, required }, values, { ...place, set: () => place.set(values) });
  return {
    element: h("div", { class: "fields" }, [...made.holders.values()]),
    read: made.read,
    update: ({ rules }) => made.update(rules),
  };
}

/** A dataset, with what narrows it folded away. */
function part({ properties: { dataset: _, ...properties } }, hint, place) {
  const values = typeof place.value === "string" ? { dataset: place.value } : { ...place.value };
  const set = (changed) => place.set(Object.assign(values, changed));
  const which = reference(hint, { ...place, value: values.dataset, set: (dataset) => set({ dataset }) });
  const rest = group(
    { properties },
    {},
    { ...place, value: values, set: ({ dataset: _, ...others }) => set(others) },
  );
  const more = h(
    "details",
    { open: Boolean(values.subset) },
    h("summary", {}, "Use only a part"),
    rest.element,
  );
  return {
    element: tight(which.element, more),
    input: which.input,
    read: () => which.read() && (rest.read() ? { dataset: which.read(), ...rest.read() } : which.read()),
    update: rest.update,
  };
}

/** A preset by its name, or an object. */
function namedOrCustom(choices, schema, hint, place) {
  let own = typeof place.value === "object" ? place.value : undefined;
  const custom = group(schema, {}, { ...place, value: own, set: (values) => place.set((own = values)) });
  const name = select([...choices, [CUSTOM, "custom…"]], hint, {
    value: own ? CUSTOM : place.value,
    set: (chosen) => place.set(chosen === CUSTOM ? (own ?? {}) : chosen),
  });
  const element = tight(name.element);
  return {
    element,
    input: name.input,
    wide: true,
    read: () => (name.read() === CUSTOM ? (custom.read() ?? {}) : name.read()),
    update(next) {
      if (name.read() !== CUSTOM) custom.element.remove();
      else if (!custom.element.parentNode) element.append(custom.element);
      custom.update(next);
    },
  };
}

function rows({ items, maxItems = Infinity }, hint, place) {
  const [list, entries, noun] = [tight(), [], hint.label.replace(/s$/, "")];
  const more = h(
    "button",
    { type: "button", onclick: () => (add().input?.focus(), changed()) },
    `Add ${noun.toLowerCase()}`,
  );
  const keep = () => place.set(entries.map((entry) => entry.value));
  function changed() {
    keep();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }
  function add(value) {
    const entry = { value };
    const set = (next) => ((entry.value = next), keep());
    const own = { ...hint, required: true, preset: undefined };
    function remove() {
      entries.splice(entries.indexOf(entry), 1);
      entry.row.remove();
      changed();
      more.focus();
    }
    entry.made = control(items, own, { ...place, value: value ?? undefined, set });
    entry.remove = h("button", { type: "button", onclick: remove }, "Remove");
    list.append((entry.row = h("div", { class: "entry" }, entry.made.element, entry.remove)));
    entries.push(entry);
    return entry.made;
  }
  for (const value of place.value?.length ? place.value : hint.required ? [undefined] : []) add(value);
  return {
    element: [list, h("div", {}, more)],
    read() {
      const values = entries.map((entry) => entry.made.read()).filter((value) => value !== undefined);
      return values.length ? values : undefined;
    },
    update(next) {
      more.hidden = entries.length >= maxItems;
      entries.forEach(({ made, remove }, number) => {
        const label = number ? `${noun} ${number + 1}` : noun;
        made.input?.setAttribute("aria-label", label);
        Object.assign(remove, {
          ariaLabel: `Remove ${label.toLowerCase()}`,
          hidden: hint.required && entries.length < 2,
        });
        made.update?.(next);
      });
    },
  };
}

function field(name, property, hint, place) {
  const [made, id] = [control(property, hint, place), `field-${(serial += 1)}`];
  const text = hint.help ?? property.description;
  const help = text ? h("small", { id: `${id}-help` }, place.wording.sentence(text)) : null;
  if (!made.input) {
    return {
      ...made,
      element: h("fieldset", { class: "field wide" }, h("legend", {}, hint.label), help, made.element),
    };
  }
  Object.assign(made.input, { id, name });
  if (help) made.input.setAttribute("aria-describedby", help.id);
  const label = h("label", { for: id }, hint.label);
  return {
    ...made,
    element: h("div", { class: made.wide ? "field wide" : "field" }, label, made.element, help),
  };
}

/** Controls for an object, which keep `values` up to date. `read` gives what is to be sent. */
export function fields(schema, values, place) {
  const holders = new Map(
    Object.keys(schema.properties).map((name) => [name, h("div", { class: "contents" })]),
  );
  const [made, drawn] = [new Map(), new Map()];
  function read() {
    const entries = [...made]
      .map(([name, each]) => [name, each?.read()])
      .filter(([, value]) => value !== undefined);
    return entries.length ? Object.fromEntries(entries) : undefined;
  }
  /** A field is drawn again only if its hint has changed, so the one in use keeps the focus. */
  function apply(name, given = {}) {
    const property = given.schema ?? schema.properties[name];
    const [noun, required] = [refersTo(property), schema.required?.includes(name)];
    const choices = noun && [...place.stock.choices(noun, given.keep), ...(given.also ?? [])];
    const hint = { label: words(name), required, preset: property.default ?? undefined, choices, ...given };
    const changed = drawn.get(name) !== JSON.stringify(hint);
    if (changed) {
      const set = (value) => ((values[name] = value), place.set());
      const own = { ...place, value: values[name] ?? undefined, set };
      drawn.set(name, JSON.stringify(hint));
      made.set(name, hint.hidden ? null : field(name, property, hint, own));
      fill(holders.get(name), made.get(name)?.element);
    }
    made.get(name)?.update?.(hint);
    return changed;
  }
  /** Hiding one field can change the hints of others, so this goes on until nothing changes. */
  function update(rules = () => ({})) {
    for (let changed = true; changed;) {
      const hints = rules(made.size ? (read() ?? {}) : values);
      changed = [...holders.keys()].map((name) => apply(name, hints[name])).includes(true);
    }
  }
  return { holders, read, update };
}
