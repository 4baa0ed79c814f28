// Reads values as people type them. Each parser throws an error that says what it expected.

import { parseJson } from "../api/json.js";

/** Nobody groups digits after a leading zero, or with two kinds of mark, so there a comma means something else. */
const GROUPED = /^[-+]?[1-9]\d{0,2}([, _])\d{3}(\1\d{3})*(?=\.|$)/;

/** Two numbers of a list that could as well be one, as in `1,500` or `1 500`. */
const MAYBE_GROUPED = /(?<!\d)\d{1,2}[, ]\d{3}(?!\d)|(?<!\d)0\d/;

/**
 * Drops the marks between groups of digits, and turns full-width digits into plain ones.
 * @param {string} typed
 */
function plainDigits(typed) {
  const plain = typed.normalize("NFKC").trim().replace("−", "-");
  return plain.replace(GROUPED, (digits) => digits.replace(/[, _]/g, ""));
}

/** @param {string} typed */
export function parseInteger(typed) {
  const digits = plainDigits(typed);
  if (!/^[-+]?\d+$/.test(digits)) throw new Error("Expected a whole number.");
  return parseJson(String(BigInt(digits)));
}

/** @param {string} typed */
export function parseNumber(typed) {
  const digits = plainDigits(typed);
  if (!/^[-+]?\d+(\.\d+)?$/.test(digits)) throw new Error("Expected a number.");
  return Number(digits);
}

/**
 * Returns cents. No step goes through a fraction, which would make 19.99 into 1998.99….
 * @param {string} typed
 */
export function parseMoney(typed) {
  const [, units, fraction = ""] = /^(\d*)(?:[.,](\d{1,2}))?$/.exec(plainDigits(typed)) ?? [];
  const cents = Number(`${units}${fraction.padEnd(2, "0")}`);
  if (!Number.isSafeInteger(cents))
    throw new Error("Expected an amount with at most two decimals, such as 12.50.");
  return cents;
}

/** @param {string} typed */
export function parseAnyJson(typed) {
  try {
    return parseJson(typed);
  } catch {
    throw new Error('Expected JSON, such as {"title": "Winter Cup"}. Text needs double quotes.');
  }
}

/** @param {string} typed */
export function parseNames(typed) {
  const names = typed.split(/[,，\n\t]/).map((name) => name.trim());
  return requireSome(names.filter(Boolean));
}

/**
 * A comma or a space may be inside a number as well as between two, so a list that is unclear is refused.
 * @param {string} typed
 */
export function parseIntegers(typed) {
  const plain = typed
    .normalize("NFKC")
    .trim()
    .replace(/[ \t]+$/gm, "");
  const marks = plain.match(/(?<=\d)[\s,;]+(?=[-+\d])/g) ?? [];
  // A line may end anywhere in a list that is parted otherwise, but only after that list's mark.
  const kinds = new Set(
    marks.map((mark) => mark.replace(/\r?\n\s*/, mark.trim() ? " " : "\n").replace(/ +/g, " ")),
  );
  if (kinds.size > 1 || MAYBE_GROUPED.test(plain)) {
    throw new Error(
      "Write the numbers with no commas or spaces inside them, and part them all with a comma and a space, or all with new lines.",
    );
  }
  return requireSome(plain.split(/[\s,;]+/).filter(Boolean)).map(parseInteger);
}

/** @param {string[]} items */
function requireSome(items) {
  if (items.length === 0) throw new Error("Expected a list, but this has only its marks.");
  return items;
}

/**
 * The attributes of an input for an instant, in the viewer's zone. It asks for seconds only if that has some.
 * @param {string} instant
 */
export function timeInput(instant) {
  const date = new Date(instant);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  const value = Number.isNaN(shifted.getTime()) ? "" : shifted.toISOString().slice(0, 19);
  return {
    type: "datetime-local",
    value,
    step: date.getSeconds() > 0 ? 1 : 60,
    max: "9999-12-31T23:59",
  };
}
