// The ledger's events, as the ledger's own view and the views of goods and users show them.

/** @import { Event } from "ranknode" */
/** @import { Rows, Source } from "../../api/paging.js" */
/** @import { Query } from "../routes.js" */
import { gather } from "../../api/paging.js";
import { may, read } from "../../api/session.js";
import { addressOf } from "../../ui/address.js";
import { empty, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { counted, inCurrency, money, number, text, time, words } from "../../ui/format.js";
import { boardLink, envelopeLink, goodLink, holdLink, userLink } from "../../ui/links.js";
import { SELDOM, live } from "../../ui/live.js";
import { table } from "../../ui/table.js";

export const ENVELOPE_KINDS = ["envelope_created", "grabbed", "envelope_refunded"];
export const STOCK_KINDS = [
  ...["stock_set", "stock_deleted", "reserved", "hold_created", "hold_extended"],
  ...["hold_confirmed", "hold_cancelled", "hold_expired", "hold_refunded"],
];
export const BOARD_KINDS = ["reward_due", "reward_claimed", "board_deleted"];
export const WALLET_KINDS = ["credited", "debited"];

const LATEST_EVENTS = 10;

/**
 * To someone who does not know the API, "reserved" would suggest a hold.
 * @param {string} kind
 */
export const titleOfKind = (kind) => (kind === "reserved" ? "Sold" : words(kind));

/**
 * @param {Query} filters Those of `ListEvents`, which takes only one kind.
 * @param {(event: Event) => boolean} [isWanted]
 * @returns {Source<Event>}
 */
export function eventSource(filters, isWanted = () => true) {
  return async (cursor, count) => {
    const { events, next } = await read("ListEvents", { ...filters, cursor, count });
    return { rows: events.filter(isWanted), next };
  };
}

/**
 * A column that the view has filtered by says nothing, and can be left out.
 * @param {Event[]} events
 * @param {Query} known
 */
export function eventsTable(events, known = {}) {
  return table(events, ({ event_id }) => event_id, [
    ["Time", ({ at }) => time(at)],
    ["Event", ({ kind }) => titleOfKind(kind)],
    ["Item", (event) => !known.target_id && targetLink(event)],
    ["Period", ({ period }) => period],
    ["User", ({ user_id }) => !known.user_id && userLink(user_id)],
    ["Order", (event) => !known.hold_id && orderLink(event)],
    ["Amount", amountOf, "numeric"],
    ["Reason", ({ reason }) => reason && text(reason)],
    ["By", ({ caller }) => caller && text(caller)],
  ]);
}

/** @param {Event} event */
function targetLink({ kind, target_id }) {
  if (WALLET_KINDS.includes(kind)) return null;
  if (ENVELOPE_KINDS.includes(kind)) return envelopeLink(target_id);
  return STOCK_KINDS.includes(kind) ? goodLink(target_id) : boardLink(target_id);
}

/**
 * A payment's target is its currency, by which its order cannot be found.
 * @param {Event} event
 */
function orderLink({ kind, target_id, hold_id }) {
  if (hold_id === null) return null;
  return WALLET_KINDS.includes(kind) ? text(hold_id) : holdLink(target_id, hold_id);
}

/**
 * A prize with no currency is in whatever the game pays.
 * @param {Event} event
 */
function amountOf({ kind, amount, target_id, currency }) {
  if (WALLET_KINDS.includes(kind)) return inCurrency(amount, target_id);
  if (currency !== undefined) return inCurrency(amount, currency);
  if (ENVELOPE_KINDS.includes(kind)) return money(amount);
  return STOCK_KINDS.includes(kind) ? counted(amount, "unit") : number(amount);
}

/**
 * The latest events that match, with a link to all. Returns nothing if the caller may not read the ledger.
 * @param {string} title
 * @param {Query} filters
 * @param {string[]} [kinds]
 * @param {() => Promise<Set<string>>} [targetsLeftOut]
 */
export function eventsSection(title, filters, kinds, targetsLeftOut) {
  const load = async () => {
    const leftOut = await targetsLeftOut?.();
    const isWanted = (/** @type {Event} */ { kind, target_id }) =>
      (kinds?.includes(kind) ?? true) && !leftOut?.has(target_id);
    return gather(eventSource(filters, isWanted), undefined, LATEST_EVENTS);
  };
  const render = (/** @type {Rows<Event>} */ { rows, next }) => {
    const more = h(
      "a",
      { class: "button", href: addressOf(["ledger"], filters) },
      "More in the ledger",
    );
    const none = empty(
      next === null ? "The ledger has none." : "There are none among the latest events.",
    );
    return [
      rows.length > 0 ? eventsTable(rows, filters) : none,
      next !== null && h("div", { class: "pager" }, more),
    ];
  };
  return may("ListEvents") && section(title, live(load, render, SELDOM));
}
