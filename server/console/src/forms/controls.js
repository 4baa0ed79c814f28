// The input for a value of a JSON Schema.

/** @import { Params, Schema } from "ranknode" */
import { h } from "../ui/dom.js";
import { causeOf, decimal, number, words } from "../ui/format.js";
import * as typed from "./typed_values.js";

/**
 * `read` returns `undefined` if nothing is given, and throws if what is given is wrong.
 * @typedef {{element: HTMLElement, read: () => unknown}} Control
 */

/**
 * The schema without its choice of null.
 * @param {Schema} schema
 */
export function kindOf(schema) {
  const main = schema.anyOf?.[0] ?? schema;
  return { ...main, type: [main.type].flat()[0] };
}

/**
 * @param {Schema} schema
 * @param {unknown} initial
 * @returns {Control}
 */
export function controlFor(schema, initial) {
  const { title, type, oneOf, items } = kindOf(schema);
  const shown =
    initial == null ? "" : typeof initial === "string" ? initial : JSON.stringify(initial);
  if (oneOf) return choice(oneOf, shown, String);
  if (type === "boolean")
    return choice([{ const: "true" }, { const: "false" }], shown, (word) => word === "true");
  if (items?.properties) return rows(items.properties, Array.isArray(initial) ? initial : []);
  if (items) {
    const area = h("textarea", { rows: 3 }, Array.isArray(initial) ? initial.join(", ") : "");
    if (kindOf(items).type !== "integer") return checked(area, typed.parseNames);
    return checked(area, (text) => typed.parseIntegers(text).map(within(items)));
  }
  if (title === "Time") {
    const input = h("input", typed.timeInput(shown));
    return checked(input, (local) => new Date(local).toISOString());
  }
  if (!type) {
    const area = h(
      "textarea",
      { rows: 2, class: "code" },
      initial != null && JSON.stringify(initial),
    );
    return checked(area, typed.parseAnyJson);
  }
  return checked(
    h("input", { value: shown, autocomplete: "off", spellcheck: "false" }),
    parserOf(schema),
  );
}

/** @param {Schema} schema */
export function moneyControl(schema) {
  return checked(
    h("input", { inputmode: "decimal", placeholder: "0.00", autocomplete: "off" }),
    (text) => within(schema, decimal)(typed.parseMoney(text)),
  );
}

/**
 * @param {Schema} schema
 * @returns {(text: string) => unknown}
 */
function parserOf(schema) {
  const { type } = kindOf(schema);
  if (type !== "integer" && type !== "number") return String;
  return (text) =>
    within(schema)((type === "integer" ? typed.parseInteger : typed.parseNumber)(text));
}

/**
 * Returns a function that passes a number on if the schema allows it.
 * @param {Schema} schema
 * @param {(bound: bigint) => string} show
 * @returns {(value: unknown) => unknown}
 */
function within(schema, show = number) {
  const { minimum, maximum } = kindOf(schema);
  // An integer that a number cannot hold is raw JSON.
  const exact = (/** @type {unknown} */ value) =>
    typeof value === "number" ? value : BigInt(JSON.stringify(value));
  return (value) => {
    if (minimum !== undefined && exact(value) < exact(minimum))
      throw new Error(`Expected at least ${show(BigInt(exact(minimum)))}.`);
    if (maximum !== undefined && exact(value) > exact(maximum))
      throw new Error(`Expected at most ${show(BigInt(exact(maximum)))}.`);
    return value;
  };
}

/**
 * Has the browser refuse to submit the form while `parse` throws.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} element
 * @param {(text: string) => unknown} parse
 * @returns {Control}
 */
function checked(element, parse) {
  const read = () => (element.value.trim() ? parse(element.value.trim()) : undefined);
  element.addEventListener("input", () => {
    try {
      read();
      element.setCustomValidity("");
    } catch (error) {
      element.setCustomValidity(causeOf(error));
    }
  });
  return { element, read };
}

/** @type {(choices: Schema[], initial: string, parse: (word: string) => unknown) => Control} */
function choice(choices, initial, parse) {
  const options = choices.map(({ const: value, description }) =>
    h(
      "option",
      { value, selected: value === initial },
      value,
      description && `: ${description.replaceAll("`", "")}`,
    ),
  );
  return checked(h("select", {}, !initial && h("option", { value: "" }, "–"), options), parse);
}

/**
 * A list of objects, with a row of inputs for each.
 * @param {Record<string, Schema>} properties
 * @param {unknown[]} initial
 * @returns {Control}
 */
function rows(properties, initial) {
  /** @type {Set<(readonly [string, Control])[]>} */
  const present = new Set();
  const addRow = (/** @type {Params} */ values) => {
    const controls = Object.entries(properties).map(
      ([name, schema]) => /** @type {const} */ ([name, controlFor(schema, values[name])]),
    );
    const remove = () => {
      present.delete(controls);
      row.remove();
      adder.focus();
      adder.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const inputs = controls.map(([name, { element }]) => {
      element.toggleAttribute("required");
      return h("label", {}, h("span", {}, words(name)), element);
    });
    const row = h(
      "div",
      { class: "row" },
      inputs,
      h("button", { type: "button", onclick: remove }, "Remove"),
    );
    present.add(controls);
    adder.before(row);
    return row;
  };
  const adder = h(
    "button",
    { type: "button", onclick: () => addRow({}).querySelector("input")?.focus() },
    "Add a row",
  );
  const element = h("div", { class: "rows", role: "group" }, adder);
  for (const values of initial) addRow(/** @type {Params} */ (values));
  const objectOf = (/** @type {(readonly [string, Control])[]} */ controls) =>
    Object.fromEntries(controls.map(([name, control]) => [name, control.read()]));
  return { element, read: () => (present.size > 0 ? [...present].map(objectOf) : undefined) };
}
