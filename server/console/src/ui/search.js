// Forms that only change the address: the filters of a list, and look-ups by id.

/** @import { Content } from "./dom.js" */
import { timeInput } from "../forms/typed_values.js";
import { addressOf, addressWith, currentAddress, go } from "./address.js";
import { h } from "./dom.js";
import { words } from "./format.js";

/** @typedef {{name: string, label: string, choices?: [value: string, label: string][], isTime?: boolean, isPosition?: boolean}} Filter */

const POSITION = {
  inputmode: "numeric",
  pattern: String.raw`[\s#]*[1-9１-９][\d０-９,\s]*`,
  title: "A number from 1",
};

/**
 * @param {Filter[]} filters
 * @param {string} verb
 */
export function filterForm(filters, verb = "Filter") {
  const { query } = currentAddress();
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(
      addressWithFilters(
        typedFilters(/** @type {HTMLFormElement} */ (event.currentTarget), filters),
      ),
    );
  };
  const inputs = filters.map(({ name, label, choices, isTime, isPosition }) => {
    const [id, value] = [`filter-${name}`, query[name] ?? ""];
    if (!choices) {
      return labelled(
        label,
        h("input", {
          id,
          name,
          ...(isTime ? timeInput(value) : { type: "search", value, ...(isPosition && POSITION) }),
        }),
      );
    }
    const options = choices.map(([choice, title]) =>
      h("option", { value: choice, selected: choice === value, "data-key": choice }, title),
    );
    const onchange = (/** @type {Event} */ event) =>
      /** @type {HTMLSelectElement} */ (event.currentTarget).form?.requestSubmit();
    return labelled(label, h("select", { id, name, onchange }, options));
  });
  return h("form", { class: "search", onsubmit }, inputs, h("button", { id: "filter" }, verb));
}

/**
 * What is in the filters' fields now, whether or not it has been applied.
 * @param {HTMLFormElement} form
 * @param {Filter[]} filters
 */
export function typedFilters(form, filters) {
  const values = filters.map(({ name, isTime }) => {
    const typed = valueIn(form, name);
    return /** @type {const} */ ([
      name,
      isTime && typed ? new Date(typed).toISOString() : typed || undefined,
    ]);
  });
  return Object.fromEntries(values);
}

/** @param {Record<string, string | undefined>} values */
export const addressWithFilters = (values) => addressWith({ cursor: null, from: null, ...values });

/** @type {(values: string[], titleOf?: (value: string) => string) => [string, string][]} */
export const choicesOf = (values, titleOf = words) => [
  ["", "Any"],
  ...values.map((value) => /** @type {[string, string]} */ ([value, titleOf(value)])),
];

/**
 * Opens the view at `path` and the id that is typed.
 * @param {string} label
 * @param {string[]} path
 */
export function lookUpForm(label, path) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(addressOf([...path, valueIn(/** @type {HTMLFormElement} */ (event.currentTarget), "id")]));
  };
  const input = h("input", { name: "id", type: "search", required: true, pattern: ".*\\S.*" });
  return h("form", { class: "search", onsubmit }, labelled(label, input), h("button", {}, "Open"));
}

/** @type {(label: string, input: Content) => HTMLElement} */
const labelled = (label, input) => h("label", {}, h("span", {}, label), input);

/**
 * It drops the spaces that come along with a pasted id.
 * @type {(form: HTMLFormElement, name: string) => string}
 */
const valueIn = (form, name) => /** @type {string} */ (new FormData(form).get(name) ?? "").trim();
