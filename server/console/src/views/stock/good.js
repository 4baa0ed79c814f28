// One good: its sale as it sells, its holds, and its latest events.

/** @import { Holds, Stock } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { PAGE_ROWS } from "../../api/paging.js";
import { may, read } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireUnchanged } from "../../forms/checks.js";
import { addressOf, position } from "../../ui/address.js";
import { empty, facts, figures, heading, section } from "../../ui/blocks.js";
import { GAP_MS, SPAN_MS, chart } from "../../ui/chart.js";
import { h } from "../../ui/dom.js";
import { counted, inCurrency, number, text, time, words } from "../../ui/format.js";
import { holdLink, userLink } from "../../ui/links.js";
import { EVERY_SECOND, live } from "../../ui/live.js";
import { lookUpForm } from "../../ui/search.js";
import { positionPager, table } from "../../ui/table.js";
import { STOCK_KINDS, eventsSection } from "../ledger/events.js";
import { saleBadge, saleBar } from "./list.js";

/**
 * @param {Query} query
 * @param {string} good_id
 */
export function goodView({ from }, good_id) {
  /** @type {{atMs: number, sold: number, rate: number | null}[]} */
  let samples = [];
  const load = async () => {
    const [stock, atMs, last] = [
      await read("GetStock", { good_id }),
      performance.now(),
      samples.at(-1),
    ];
    const sold = stock?.released ?? 0;
    const rate =
      last && atMs - last.atMs < GAP_MS ? (1_000 * (sold - last.sold)) / (atMs - last.atMs) : null;
    samples = [...samples.filter((sample) => atMs - sample.atMs <= SPAN_MS), { atMs, sold, rate }];
    return stock;
  };
  const render = (/** @type {Stock | null} */ stock) => {
    if (!stock)
      return [
        heading(text(good_id), { within: ["Stock", "stock"] }),
        empty("There is no such good."),
      ];
    // A good does not count its refunds apart.
    const sales = chart("Sales less refunds, a second", samples, [
      ["units", ({ rate }) => rate, "series-0"],
    ]);
    return [
      heading([text(good_id), " ", saleBadge(stock)], {
        within: ["Stock", "stock"],
        actions: goodActions(stock),
      }),
      h("div", { class: "columns" }, sale(stock), sales),
    ];
  };
  const first = position(from);
  const loadHolds = () => read("ListHolds", { good_id, start: first - 1, count: PAGE_ROWS });
  return [
    live(load, render, EVERY_SECOND),
    section(
      "Holds",
      may("GetHold") && lookUpForm("Order or hold id", ["stock", good_id]),
      live(loadHolds, (holds) => heldHolds(holds, first)),
    ),
    eventsSection("Latest events", { target_id: good_id }, STOCK_KINDS),
  ];
}

/** @param {Stock} stock */
function sale(stock) {
  const { released, held, available, total, per_user_limit, opens_at, closes_at } = stock;
  return section(
    "Sale",
    figures({
      Sold: number(released),
      Held: number(held),
      Available: number(available),
      Total: number(total),
    }),
    saleBar(stock),
    facts({
      Price: stock.price && stock.currency && inCurrency(stock.price, stock.currency),
      "For each user": per_user_limit && `At most ${number(per_user_limit)}`,
      "Limit starts afresh":
        stock.limit_period && `${words(stock.limit_period)}, ${stock.timezone}`,
      Opens: opens_at && time(opens_at),
      Closes: closes_at && time(closes_at),
    }),
  );
}

/**
 * @param {Holds} holds
 * @param {number} first
 */
function heldHolds({ total, entries }, first) {
  if (total === 0) return empty("No units are held now.");
  const rows = table(entries, ({ hold_id }) => hold_id, [
    ["Hold", ({ good_id, hold_id }) => holdLink(good_id, hold_id)],
    ["User", ({ user_id }) => userLink(user_id)],
    ["Units", ({ quantity }) => number(quantity), "numeric"],
    ["Expires", ({ expires_at }) => expires_at && time(expires_at)],
  ]);
  return [rows, positionPager(first, total)];
}

/** @param {Stock} stock */
function goodActions(stock) {
  const fixed = { good_id: stock.good_id };
  const check = requireUnchanged(() => read("GetStock", fixed), stock);
  return [
    action("SetStock", {
      label: "Edit",
      verb: "Save",
      title: ["Edit ", text(stock.good_id)],
      fixed,
      current: stock,
      check,
      done: () => "The good is saved.",
    }),
    action("AddStock", {
      label: "Add stock",
      title: ["Add to ", text(stock.good_id)],
      style: "primary",
      fixed,
      hints: { units: "A negative number takes unsold units off sale." },
      done: (_, { units }) =>
        `${counted(Math.abs(Number(units)), "unit")} ${Number(units) > 0 ? "added" : "taken off sale"}.`,
      now: ({ total }) => `The total is now ${counted(total, "unit")}.`,
    }),
    action("DeleteStock", {
      label: "Delete",
      title: ["Delete ", text(stock.good_id), "?"],
      explanation:
        "Its orders can no longer be refunded, and what each user has bought is forgotten. The ledger keeps its history.",
      isIrreversible: true,
      fixed,
      done: () => "The good is deleted.",
      next: () => addressOf(["stock"]),
    }),
  ];
}
