// Builds the engine's own tree node by node. Markup would be parsed again, and might come out differently.

const SVG = "http://www.w3.org/2000/svg";

export function build(page, nodes) {
  const [made, texts, links, images, numbered] = [[], [], new Map(), new Map(), new Map()];
  const content = page.createDocumentFragment();
  for (const given of nodes) {
    const node = given.tag ? element(page, given) : page.createTextNode(given.text);
    made.push(node);
    if (given.parent !== null) (given.parent === 0 ? content : made[given.parent]).append(node);
    if (!given.tag) texts.push({ node, start: given.start });
    if (given.link) links.set(node, given.link);
    if ("number" in given) numbered.set(given.number, node);
    if (given.image) images.set(node, given.image);
  }
  page.documentElement.replaceChildren(page.head, content);
  // A frameset has no body.
  if (!page.body) page.documentElement.append(page.createElement("body"));
  return { texts, links, images, numbered };
}

function element(page, { parent, tag, attributes, svg }) {
  const create = () => (svg ? page.createElementNS(SVG, tag) : page.createElement(tag));
  const node = parent === null ? page.documentElement : create();
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (tag === "img") node.draggable = false;
  return node;
}
