// Reads that a dialog makes just before its write, where the method itself would overwrite without a word.

/** @import { Params } from "ranknode" */
import { labelOf } from "./wording.js";

/**
 * Throws if the write should not be made. On a retry it may meet the result of the earlier attempt.
 * @typedef {(params: Params, isRetry: boolean) => Promise<void>} Check
 */

/**
 * Reads the thing that is to be written. It gives `null` if there is none, and `undefined` if the caller may not
 * read it.
 * @typedef {(params: Params) => Promise<object | null | undefined>} Load
 */

/**
 * An instant has several spellings, and a removed option may be null or missing.
 * @type {(one: unknown, other: unknown) => boolean}
 */
const areSame = (one, other) => canonical(one) === canonical(other);

/** @param {unknown} value */
const canonical = (value) =>
  (typeof value === "string" && /^\d{4}-.*Z$/.test(value) && Date.parse(value)) ||
  JSON.stringify(value ?? null);

/**
 * @param {Load} load
 * @param {string} field A parameter by which an earlier attempt's result is known.
 * @returns {Check}
 */
export const requireNew = (load, field) => async (params, isRetry) => {
  const found = /** @type {Params | null | undefined} */ (await load(params));
  if (found && !(isRetry && found[field] === params[field]))
    throw new Error("one with this id exists already");
};

/**
 * Refuses to write over what another caller has changed since it was `seen`.
 * @param {Load} load
 * @param {object} seen
 * @param {(params: Params) => Params} [effectOf] The fields that the write sets. By default, its parameters.
 * @returns {Check}
 */
export const requireUnchanged =
  (load, seen, effectOf = (params) => params) =>
  async (params, isRetry) => {
    const found = /** @type {Params | null | undefined} */ (await load(params));
    if (found === undefined) return;
    if (found === null) throw new Error("it is no longer there");
    for (const [field, written] of Object.entries(effectOf(params))) {
      const now = found[field];
      if (areSame(now, /** @type {Params} */ (seen)[field]) || (isRetry && areSame(now, written)))
        continue;
      throw new Error(
        `somebody has changed “${labelOf(field)}” meanwhile. Close this, and look again`,
      );
    }
  };
