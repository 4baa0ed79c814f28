// Tables, and the links between their pages.

/** @import { Content } from "./dom.js" */
import { PAGE_ROWS } from "../api/paging.js";
import { addressWith, currentAddress } from "./address.js";
import { h } from "./dom.js";
import { number } from "./format.js";

/**
 * @template Row
 * @typedef {[title: string, cell: (row: Row) => Content, style?: "numeric" | "buttons" | "wide"]} Column
 */

/**
 * A column in which no row has anything is left out.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 * @param {Column<Row>[]} columns
 * @param {string} [markedKey]
 */
export function table(rows, keyOf, columns, markedKey) {
  const filled = columns
    .map(([title, cell, style]) => ({ title, style, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.flat().some((cell) => cell !== false && cell != null));
  const head = filled.map(({ title, style }) =>
    h("th", { scope: "col", class: style }, h("span", {}, title)),
  );
  const body = rows.map(keyOf).map((key, index) =>
    h(
      "tr",
      { "data-key": key, "aria-current": key === markedKey && "true" },
      filled.map(({ title, style, cells }) =>
        h("td", { class: style, "data-title": title }, cells[index]),
      ),
    ),
  );
  // It takes focus so that a keyboard can scroll it on a narrow screen.
  return h(
    "div",
    { class: "table", tabindex: 0 },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** @type {(id: string, label: string, address: string | false) => Content} */
const pageLink = (id, label, address) =>
  address && h("a", { id, class: "button", href: address }, label);

/**
 * For a list that is read by position. `from` counts from 1, and is kept in the address under that name.
 * @param {number} from
 * @param {number} total
 */
export function positionPager(from, total) {
  const last = Math.min(from + PAGE_ROWS - 1, total);
  const previous = Math.max(Math.min(from, total + 1) - PAGE_ROWS, 1);
  return h(
    "div",
    { class: "pager" },
    h(
      "span",
      {},
      from <= total
        ? `${number(from)}–${number(last)} of ${number(total)}`
        : `There are only ${number(total)}.`,
    ),
    pageLink("previous", "Previous", from > 1 && addressWith({ from: previous })),
    pageLink("next", "Next", last < total && addressWith({ from: last + 1 })),
  );
}

/**
 * For a list that is read by cursor.
 * @param {string | null} next
 * @param {string} name Of the cursor in the address.
 */
export function cursorPager(next, name = "cursor") {
  const isFirst = !currentAddress().query[name];
  if (isFirst && next === null) return null;
  return h(
    "div",
    { class: "pager" },
    pageLink(`first-${name}`, "First page", !isFirst && addressWith({ [name]: null })),
    pageLink(`next-${name}`, "Next", next !== null && addressWith({ [name]: next })),
  );
}
