// Says in a form's own words what the API says in its names.

/** @import { Content } from "../ui/dom.js" */
import { causeOf, decimal, prose, sentenceCase, words } from "../ui/format.js";

/** @type {Record<string, string>} */
const LABELS = {
  keep: "Past periods kept",
  lv: "Level",
  timezone: "Time zone",
  ttl_seconds: "Seconds from now",
};

/** @param {string} name A parameter or an option. */
export const labelOf = (name) => LABELS[name] ?? words(name);

/** A name of the API: one with an underscore, one that has another label, or one that leads to a fault. */
const NAME = /\b[a-z]+(?:_[a-z]+)+\b|\btimezone\b|(?<=^|: )[a-z]+(?=: )/g;

/**
 * A refusal's cause with no signature, with the fields' labels, and with money as it is typed.
 * @param {unknown} error
 */
export function plainCause(error) {
  const cause = causeOf(error).replace(/^\w+\(.*?\): (options: )?/, "");
  // What stands in double quotes is users' text.
  return cause
    .split('"')
    .map((part, index) => (index % 2 ? part : plainWords(part)))
    .join('"');
}

/** @param {string} part */
const plainWords = (part) =>
  part
    .replace(NAME, (name) => `“${labelOf(name)}”`)
    .replace(/\bitem (\d+):/g, (_, place) => `row ${Number(place) + 1}:`)
    .replace(/\b(\d+) cents?\b/g, (_, /** @type {string} */ cents) => decimal(BigInt(cents)));

/** @type {(error: unknown) => Content} */
export const plainSentence = (error) => prose(sentenceCase(plainCause(error)));
