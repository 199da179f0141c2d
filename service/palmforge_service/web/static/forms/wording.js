// The API's sentences in the form's words: labels for its field names, and names for its ids.

import { words } from "../format.js";
import { namesIn } from "../schema.js";
import { rulesOf } from "./rules.js";

// Quoted text is the user's own, and comes first so that it is left alone.
const TOKEN =
  /(?<!\w)'[^']*'|"[^"]*"|(?<=^|; )(?<at>[a-z][\w.]*)(?=: )|`(?<code>[^`]+)`|\b(?<id>(?:ds|model)-[0-9a-f]+)\b|\b(?<bare>[a-z]+(?:_[a-z]+)+)\b/g;

const HOLDING_BACK = [/train on an open-set protocol's subset/, "use “Hold back” in training"];

export function wordingOf(kind, { methods }, stock) {
  const schemas = [kind.schema, ...Object.values(methods).map((method) => method.options)];
  const [names, { labels }] = [new Set(schemas.flatMap(namesIn)), rulesOf(kind.name)];
  const label = (name) => labels[name] ?? words(name);
  function reword(found, ...rest) {
    const { at, code, id, bare } = rest.at(-1);
    if (at)
      return names.has(at.split(".")[0])
        ? at
            .split(".")
            .filter((name) => names.has(name))
            .map(label)
            .join(" › ")
        : at;
    if (code) return names.has(code) ? `“${label(code)}”` : code;
    if (id) return stock.find(id)?.name ? `“${stock.name(id)}”` : id;
    return names.has(bare) ? label(bare).toLowerCase() : found;
  }
  return { label, sentence: (text) => text.replace(TOKEN, reword).replace(...HOLDING_BACK) };
}
