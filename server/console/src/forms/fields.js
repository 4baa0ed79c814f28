// The fields of a method's form, made from what `ListMethods` says of it.

/** @import { MethodInfo, Params, Schema } from "ranknode" */
import { h, update } from "../ui/dom.js";
import { VIEWER_ZONE, money, prose } from "../ui/format.js";
import { controlFor, kindOf, moneyControl } from "./controls.js";

/**
 * @typedef {object} FieldSettings
 * @property {Params} [fixed] Parameters that are not asked for.
 * @property {object} [current] What is being edited. An option that is left as it is, is not sent.
 * @property {Params} [suggested] First values for something new.
 * @property {Record<string, string>} [hints] In place of the method's own.
 * @property {string[]} [required] Options that this form insists on.
 * @property {string[]} [inMoney] Parameters in cents, which are typed as money.
 * @property {(name: string) => string} [labelOf]
 */

/** @typedef {{name: string, schema: Schema, isOption: boolean, isRemovable: boolean}} Parameter */

/**
 * @typedef {object} Fields
 * @property {HTMLElement} element
 * @property {() => Params} read It throws while a field has something wrong in it.
 * @property {() => boolean} isUntouched Whether something is being edited, and every field is as it was.
 */

let serial = 0;

/**
 * A method's parameters and then its options, as the HTTP API takes them.
 * @param {MethodInfo} method
 * @returns {Parameter[]}
 */
export function parametersOf(method) {
  return method.params.flatMap((param) => {
    const schema = /** @type {Schema} */ (param.schema);
    if (!param.optional) return [{ name: param.name, schema, isOption: false, isRemovable: false }];
    return Object.entries(schema.properties ?? {}).map(([name, option]) => {
      const isRemovable = schema["x-removable"]?.includes(name) ?? false;
      return { name, schema: option, isOption: Boolean(param.optional), isRemovable };
    });
  });
}

/**
 * @param {MethodInfo} method
 * @param {FieldSettings} settings
 * @returns {Fields}
 */
export function fieldsOf(method, settings) {
  const { fixed = {} } = settings;
  const fields = parametersOf(method)
    .filter(({ name }) => !(name in fixed))
    .map((parameter) => field(parameter, settings));
  const read = () => {
    const all = Object.entries({
      ...fixed,
      ...Object.fromEntries(fields.map(({ name, read }) => [name, read()])),
    });
    return Object.fromEntries(all.filter(([, value]) => value !== undefined));
  };
  return {
    element: h(
      "div",
      { class: "fields" },
      fields.map(({ element }) => element),
    ),
    read,
    isUntouched: () => Boolean(settings.current) && fields.every((field) => field.isUntouched()),
  };
}

/**
 * @param {Parameter} parameter
 * @param {FieldSettings} settings
 */
function field(
  { name, schema, isOption, isRemovable },
  { current, suggested, hints, required, inMoney, labelOf },
) {
  const [id, kind, isMoney] = [`field-${++serial}`, kindOf(schema), inMoney?.includes(name)];
  const isNullable = [schema.type].flat().includes("null");
  const control = isMoney
    ? moneyControl(schema)
    : controlFor(schema, /** @type {Params} */ (current ?? suggested ?? {})[name]);
  const isRequired = isOption
    ? required?.includes(name) || (Boolean(current) && !isRemovable && control.read() !== undefined)
    : !isNullable;
  const label = h("label", { id: `${id}-label`, for: id }, labelOf?.(name) ?? name);
  Object.assign(control.element, { id, required: isRequired });
  control.element.setAttribute("aria-labelledby", label.id);
  control.element.setAttribute("aria-describedby", `${id}-hint`);

  const zone = kind.title === "Time" && ` In ${VIEWER_ZONE}.`;
  const hint = h(
    "small",
    { id: `${id}-hint` },
    prose(hints?.[name] ?? schema.description ?? ""),
    zone,
  );
  const echo = h("output", { for: id });
  if (isMoney) {
    control.element.addEventListener("input", () => {
      const cents = control.element.matches(":valid") && control.read();
      update(echo, typeof cents === "number" && money(cents));
    });
  }
  // Where no present value is shown, an empty field cannot also mean that the option is to be removed.
  const remover = isRemovable && !current && !labelOf && h("input", { type: "checkbox" });
  const untouched = JSON.stringify(control.read());
  const isUntouched = () => JSON.stringify(control.read()) === untouched;
  const read = () => {
    const value = control.read();
    if (remover && remover.checked) return null;
    if (!isOption) return value ?? (isNullable ? null : undefined);
    if (current && isUntouched()) return undefined;
    return value ?? (current && isRemovable ? null : undefined);
  };
  const element = h(
    "div",
    { class: kind.items || !(kind.type || kind.oneOf) ? "field wide" : "field" },
    h("div", { class: "field-head" }, label, isRequired && h("small", {}, "required"), echo),
    control.element,
    hint,
    remover && h("label", { class: "check" }, remover, `Send null, to remove ${name}`),
  );
  return { name, element, read, isUntouched };
}
