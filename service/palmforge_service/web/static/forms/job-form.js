// The form of any kind of job. What was entered lasts as long as the tab, and one spec makes one job.

import { get, newToken, path, post } from "../api.js";
import { catalogue } from "../catalogue.js";
import { h } from "../dom.js";
import { alertBox, announce, go, guarded, link, row } from "../parts.js";
import { describe, formsOf, refersTo } from "../schema.js";
import { codeCard, jobCode } from "../snippets.js";
import { fields } from "./fields.js";
import { archivePicker, tablePicker } from "./pickers.js";
import { rulesOf } from "./rules.js";
import { wordingOf } from "./wording.js";

const PICKERS = { upload: archivePicker, labels: tablePicker };

const stored = (name) => ({
  get: () => JSON.parse(sessionStorage.getItem(`palmforge-${name}`)),
  set: (value) => sessionStorage.setItem(`palmforge-${name}`, JSON.stringify(value)),
});
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

/** Where a spec takes one dataset or several, the form has only the list. */
function formSchema({ properties, required = [] }, added) {
  const kept = Object.entries(properties).filter(
    ([name]) => !(`${name}s` in properties && refersTo(properties[name])),
  );
  const needed = kept.some(([name]) => name === "datasets") ? ["datasets"] : [];
  return { properties: { ...Object.fromEntries(kept), ...added }, required: [...required, ...needed] };
}

/** Values from an address. One that names a dataset or model which is gone is an error. */
async function checked(given, { properties }, stock) {
  const values = {};
  for (const [field, value] of Object.entries(given)) {
    const name = `${field}s` in properties ? `${field}s` : field;
    if (!Object.hasOwn(properties, name)) throw new Error(`This form has no field ${field}.`);
    const noun = refersTo(properties[name]);
    const found = noun ? (await stock.require(noun, value)).id : value;
    values[name] = formsOf(properties[name])[0].items ? [found].flat() : found;
  }
  return values;
}

/** Submitting a spec again repeats its token, until the user has seen it succeed and opened the form anew. */
function submitter(kind) {
  const unanswered = stored(`sent-${kind.name}`);
  const tokens = new Map(unanswered.get());
  return async (spec) => {
    const body = JSON.stringify(spec);
    if (!tokens.has(body)) tokens.set(body, newToken());
    unanswered.set([[body, tokens.get(body)]]);
    const job = await post(kind.target, spec, tokens.get(body));
    unanswered.set([]);
    return job;
  };
}

/** `given` fills in fields. `onChange` hears of each new spec, and `actions` are further buttons. */
export async function jobForm(
  signal,
  name,
  given,
  { onChange = () => {}, actions = [], alert = alertBox() } = {},
) {
  const [described, stock] = await Promise.all([describe(), catalogue()]);
  const [kind, rules] = [described.kinds.get(name), rulesOf(name)];
  if (!kind) throw new Error("There is no such kind of job.");
  const [schema, world] = [formSchema(kind.schema, rules.added), { ...described, stock }];
  const wording = wordingOf(kind, described, stock);

  const pickers = {};
  const uploads = "upload" in schema.properties;
  for (const field of Object.keys(PICKERS).filter((each) => uploads && each in schema.properties)) {
    const earlier = given[field] && (await get(path("uploads", given[field])));
    pickers[field] = PICKERS[field](earlier, schema.required.includes(field));
  }

  // A draft gives way to an address that asks for something else, and to new defaults.
  const [draft, asked] = [stored(`form-${name}`), await checked(given, schema, stock)];
  const [last, defaults] = [draft.get(), await rules.defaults(world)];
  const bare = !Object.keys(asked).length && !uploads;
  const goesOn = last && same(last.defaults, defaults) && (bare || same(last.asked, asked));
  const values = goesOn ? last.values : { ...defaults, ...(await rules.start(asked, world)) };
  const keep = () => draft.set({ defaults, asked: goesOn ? last.asked : asked, values });

  const made = fields(schema, values, { stock, wording, set: keep });
  const read = () => rules.finish(made.read() ?? {}, world);
  function hints(now) {
    const own = rules.hints(now, world);
    const hint = (field) => ({
      label: wording.label(field),
      control: pickers[field] && (() => pickers[field]),
      ...own[field],
    });
    return Object.fromEntries(Object.keys(schema.properties).map((field) => [field, hint(field)]));
  }
  made.update(hints);
  const code = codeCard("The same in code", jobCode(kind, read()));
  function changed() {
    alert.textContent = "";
    made.update(hints);
    code.show(jobCode(kind, read()));
    onChange(read());
  }

  const send = submitter(kind);
  async function submit() {
    const spec = read();
    try {
      for (const field in pickers) if (spec[field]) spec[field] = await pickers[field].send();
      const job = await send(spec);
      if (uploads) draft.set(null);
      if (signal.aborted) announce(`${kind.title}: started. `, link("Open the job", "jobs", job.id));
      go(signal, "jobs", job.id);
    } catch (error) {
      if (signal.aborted) announce(`${kind.title}: not started. ${wording.sentence(error.message)}`);
      throw new Error(wording.sentence(error.message));
    }
  }
  function reset() {
    draft.set(null);
    dispatchEvent(new Event("hashchange"));
  }

  const names = [...made.holders.keys()];
  const main = rules.main?.filter((field) => names.includes(field)) ?? names;
  const grid = (some) =>
    h(
      "div",
      { class: "fields" },
      some.map((field) => made.holders.get(field)),
    );
  const rest = names.filter((field) => !main.includes(field));
  const element = h(
    "form",
    { class: "card stack", onsubmit: guarded(alert, submit), oninput: changed },
    grid(main),
    rest.length > 0 && h("details", {}, h("summary", {}, "More settings"), grid(rest)),
    alert,
    h(
      "div",
      { class: "row spread" },
      row(actions, h("button", { class: "primary" }, rules.verb)),
      h("button", { type: "button", onclick: reset }, "Reset"),
    ),
  );
  // A browser cannot point at a wrong value that is folded away.
  const unfold = ({ target }) => {
    for (const details of element.querySelectorAll("details")) details.open ||= details.contains(target);
  };
  element.addEventListener("invalid", unfold, true);
  return { kind, element, code: code.element, read, wording, title: rules.title ?? kind.title };
}
