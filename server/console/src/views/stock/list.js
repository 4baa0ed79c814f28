// All the goods.

/** @import { Stock, StockPage } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { hasPassed } from "../../api/clock.js";
import { PAGE_ROWS } from "../../api/paging.js";
import { may, read } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireNew } from "../../forms/checks.js";
import { addressOf } from "../../ui/address.js";
import { badge, card, empty, heading, shareBar } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { counted, number, text } from "../../ui/format.js";
import { goodLink } from "../../ui/links.js";
import { live } from "../../ui/live.js";
import { filterForm, lookUpForm } from "../../ui/search.js";
import { cursorPager, table } from "../../ui/table.js";

/** @param {Stock} stock */
export function saleBadge({ opens_at, closes_at, available, held }) {
  if (closes_at && hasPassed(closes_at)) return badge("closed");
  if (opens_at && !hasPassed(opens_at)) return badge("upcoming");
  if (available > 0) return badge("on_sale");
  return held > 0 ? badge("rest_is_held", "warning") : badge("sold_out");
}

/** @param {Stock} stock */
export const saleBar = ({ total, released, held }) => shareBar(total, { sold: released, held });

/** `SetStock` would change a good that exists, so this is offered only to a caller who can look first. */
export const createGood = () =>
  may("GetStock") &&
  action("SetStock", {
    label: "New good",
    verb: "Put on sale",
    title: "New good",
    style: "primary",
    hints: { good_id: "The id that game servers sell it by.", total: "The units for sale." },
    check: requireNew(({ good_id }) => read("GetStock", { good_id }), "total"),
    done: ({ good_id, total }) => [text(good_id), ` is made, with ${counted(total, "unit")}.`],
    next: ({ good_id }) => addressOf(["stock", good_id]),
  });

/** @param {Query} query */
export function stockView({ prefix, cursor }) {
  const render = (/** @type {StockPage} */ { stocks, next }) => {
    if (stocks.length === 0 && !cursor)
      return prefix
        ? empty("No good's id starts with that.")
        : empty("Nothing is on sale yet.", createGood());
    const rows = table(stocks, ({ good_id }) => good_id, [
      ["Good", ({ good_id }) => goodLink(good_id)],
      ["State", saleBadge],
      ["Sold so far", saleBar],
      ["Sold", ({ released }) => number(released), "numeric"],
      ["Held", ({ held }) => number(held), "numeric"],
      ["Available", ({ available }) => number(available), "numeric"],
      ["Total", ({ total }) => number(total), "numeric"],
    ]);
    return [rows, cursorPager(next)];
  };
  const search = may("ListStock")
    ? filterForm([{ name: "prefix", label: "Id starts with" }])
    : lookUpForm("Good", ["stock"]);
  return [
    heading("Stock", { actions: createGood() }),
    h(
      "div",
      { class: "toolbar" },
      search,
      may("GetCart") && lookUpForm("Cart or order id", ["carts"]),
    ),
    card(live(() => read("ListStock", { prefix, cursor, count: PAGE_ROWS }), render)),
  ];
}
