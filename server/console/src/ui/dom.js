// Makes elements, and brings those on the page up to date. Text is only ever set as text, never parsed as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | {[index: number]: Content, length: number}} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

const HANDLERS = /** @type {const} */ (["onclick", "onchange", "onsubmit"]);

/**
 * An attribute that is `false`, `null` or `undefined` is left out, and so is such content.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function h(tag, attributes, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Content} content
 */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodesOf(content));
  return element;
}

/**
 * @param {Content} content
 * @returns {Node[]}
 */
function nodesOf(content) {
  if (content === false || content == null) return [];
  if (content instanceof Node) return [content];
  return typeof content === "object"
    ? Array.from(content).flatMap(nodesOf)
    : [new Text(String(content))];
}

/**
 * Makes `parent` show `content`, and keeps the elements that it can. So focus, selection and what has been typed
 * survive. An element with a `data-key` is kept only for the same key, so a row's button never passes to another row.
 * @param {Element} parent
 * @param {Content} content
 */
export function update(parent, content) {
  const focused = document.activeElement;
  updateChildren(parent, nodesOf(content));
  // An element loses its focus when it is moved.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/** @type {(node: Node) => string} */
const identity = (node) =>
  `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key : ""}`;

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function updateChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const children = wanted.map((node) => {
    const old = spare.get(identity(node))?.shift();
    if (old) updateNode(old, node);
    return old ?? node;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  children.forEach((child, index) => {
    const there = parent.childNodes[index] ?? null;
    if (there !== child) parent.insertBefore(child, there);
  });
}

/**
 * @param {Node} old
 * @param {Node} wanted
 */
function updateNode(old, wanted) {
  if (!(old instanceof Element && wanted instanceof Element)) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames())
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (wanted instanceof HTMLElement)
    for (const name of HANDLERS) Object.assign(old, { [name]: wanted[name] });
  updateChildren(old, [...wanted.childNodes]);
}
