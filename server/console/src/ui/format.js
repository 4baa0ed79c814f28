// How numbers, money, times and users' text are shown.

/** @import { Content } from "./dom.js" */
import { h } from "./dom.js";

const NUMBERS = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @type {Intl.DateTimeFormatOptions} */
const TIME_PARTS = {
  ...{ year: "numeric", month: "short", day: "numeric" },
  ...{ hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" },
  timeZoneName: "short",
};
const TIMES = new Intl.DateTimeFormat(undefined, TIME_PARTS);

/** In a table, longer text may be broken anywhere, so that the columns after it stay in sight. */
const SHORT_TEXT = 14;

export const VIEWER_ZONE = TIMES.resolvedOptions().timeZone;

/** @param {number | bigint} value */
export const number = (value) => NUMBERS.format(value);

/** @param {number} value */
export const rounded = (value) => ROUNDED.format(value);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {number} amount One that is past the limit of an amount arrives as raw JSON.
 * @param {string} currency
 */
export const inCurrency = (amount, currency) =>
  h("span", {}, number(BigInt(JSON.stringify(amount))), " ", text(currency));

/**
 * An envelope's money, which is in cents unless it has a currency.
 * @param {number} cents
 * @param {string} [currency]
 */
export function money(cents, currency) {
  if (currency !== undefined) return inCurrency(cents, currency);
  return h(
    "span",
    { class: "money" },
    decimal(BigInt(cents)),
    " ",
    h("small", {}, `${number(cents)}¢`),
  );
}

/**
 * Money as it is typed. Dividing a large number by 100 would round it.
 * @param {bigint} cents
 */
export const decimal = (cents) =>
  `${number(cents / 100n)}.${String(cents % 100n).padStart(2, "0")}`;

/** @param {string} instant */
export function time(instant) {
  return h("time", { datetime: instant, title: instant }, TIMES.format(new Date(instant)));
}

/**
 * Users' text is isolated, so that a mark of direction in it cannot reorder what stands around it.
 * @param {string} value
 */
export const text = (value) => h("bdi", { class: value.length > SHORT_TEXT && "long" }, value);

/** @param {unknown} value */
export const json = (value) => value != null && h("code", {}, text(JSON.stringify(value)));

/** @param {string} name A name of the API, such as `per_user_limit`. */
export const words = (name) => sentenceCase(name.replaceAll("_", " "));

/** @param {string} phrase */
export const sentenceCase = (phrase) => phrase.charAt(0).toUpperCase() + phrase.slice(1);

/**
 * A sentence of the node's, which has code between backticks.
 * @param {string} sentence
 * @returns {Content}
 */
export function prose(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const errorSentence = (error) => prose(sentenceCase(causeOf(error)));
