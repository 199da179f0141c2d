// What the gateway says about itself: its kinds of job, with their schemas, and its methods and backbones.

import { get } from "./api.js";

let described;

/** `kinds` maps a name to `{name, target, title, schema}`, for every route that submits a job. */
export async function describe() {
  if (described) return described;
  const [api, choices] = await Promise.all([get("openapi.json"), get("static/choices.json")]);
  const resolve = (_, node) => {
    if (!node?.$ref) return node;
    const { $ref, ...beside } = node;
    return { ...inline(api.components.schemas[$ref.split("/").at(-1)]), ...beside };
  };
  const inline = (node) => JSON.parse(JSON.stringify(node), resolve);
  const kinds = new Map();
  for (const [route, { post }] of Object.entries(api.paths)) {
    const name = post?.operationId.match(/^submit_(.+)/)?.[1].replaceAll("_", "-");
    if (!name) continue;
    const schema = inline(post.requestBody.content["application/json"].schema);
    kinds.set(name, { name, target: route.slice(1), title: post.summary, schema });
  }
  return (described = { kinds, ...choices });
}

/** The types that a property may have, null aside. */
export const formsOf = (property) =>
  property.anyOf?.flatMap(formsOf) ?? (property.type === "null" ? [] : [property]);

/** `dataset` or `model`, if the property names one or a list of them. */
export const refersTo = (property) =>
  property["x-refers-to"] ?? [property.anyOf ?? property.items ?? []].flat().map(refersTo).find(Boolean);

/** The names of its fields, however deep. */
export const namesIn = (property) =>
  formsOf(property).flatMap(({ properties = {}, items }) => [
    ...Object.keys(properties),
    ...[...Object.values(properties), ...(items ? [items] : [])].flatMap(namesIn),
  ]);
