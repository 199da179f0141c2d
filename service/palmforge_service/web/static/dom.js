// Builds elements. Strings always become text nodes, never markup.

const present = (value) => value !== null && value !== undefined && value !== false;
const nodes = (children) => children.flat(Infinity).filter(present);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/** A place that is drawn again only when its data changes, so polling keeps focus and selection. */
export function slot(draw) {
  const element = h("div", { class: "stack" });
  let shown;
  const show = (data) => {
    if (shown !== (shown = JSON.stringify(data ?? null))) fill(element, present(data) && draw(data));
  };
  return { element, show };
}
