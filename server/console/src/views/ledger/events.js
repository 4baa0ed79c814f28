// The ledger's events, as the ledger's own view and the views of goods and users show them.

/** @import { Event } from "ranknode" */
/** @import { Rows, Source } from "../../api/paging.js" */
/** @import { Content } from "../../ui/dom.js" */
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
import { behindNotice } from "../log.js";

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
 * @type {Record<string, string>}
 */
const TITLES = { reserved: "Sold", reward_due: "Prize won", reward_claimed: "Prize claimed" };

/** @param {string} kind */
export const titleOfKind = (kind) => TITLES[kind] ?? words(kind);

/**
 * @param {Query} filters Those of `ListEvents`, which takes only one kind.
 * @param {(event: Event) => boolean} [isWanted]
 * @returns {Source<Event & {unit: string}>}
 */
export function eventSource(filters, isWanted = () => true) {
  return async (cursor, count) => {
    const page = await read("ListEvents", { ...filters, cursor, count });
    const rows = page.events.filter(isWanted).map((event) => ({ ...event, unit: unitOf(event) }));
    return { rows, next: page.next, behindBecause: page.behind_because };
  };
}

/**
 * What an event's amount counts, for a file, which has plain numbers.
 * @param {Event} event
 */
function unitOf({ kind, target_id, currency }) {
  if (WALLET_KINDS.includes(kind)) return target_id;
  if (ENVELOPE_KINDS.includes(kind)) return currency ?? "cents";
  return currency ?? (STOCK_KINDS.includes(kind) ? "units" : "prize");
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
    ["Item", (event) => !known.target_id && targetLink(event, known.hold_id)],
    ["Period", ({ period }) => period],
    ["User", ({ user_id }) => !known.user_id && userLink(user_id)],
    ["Order", (event) => !known.hold_id && orderLink(event)],
    ["Amount", amountOf, "numeric"],
    ["Reason", ({ reason }) => reason && text(reason)],
    ["By", ({ caller }) => caller && text(caller)],
  ]);
}

/**
 * Among the events of one order id, a good leads to that order.
 * @type {(event: Event, holdId?: string) => Content}
 */
function targetLink({ kind, target_id }, holdId) {
  if (WALLET_KINDS.includes(kind)) return null;
  if (holdId) return holdLink(target_id, holdId, target_id);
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
 * @param {() => Promise<(event: Event) => boolean>} [loadTest] Gives what else an event must pass.
 */
export function eventsSection(title, filters, kinds, loadTest) {
  const load = async () => {
    const passes = await loadTest?.();
    const isWanted = (/** @type {Event} */ event) =>
      (kinds?.includes(event.kind) ?? true) && (passes?.(event) ?? true);
    return gather(eventSource(filters, isWanted), undefined, LATEST_EVENTS);
  };
  const render = (/** @type {Rows<Event>} */ { rows, next, behindBecause }) => {
    const more = h(
      "a",
      { class: "button", href: addressOf(["ledger"], filters) },
      "More in the ledger",
    );
    const none = empty(
      next === null ? "The ledger has none." : "There are none among the latest events.",
    );
    return [
      behindNotice(behindBecause),
      rows.length > 0 ? eventsTable(rows, filters) : !behindBecause && none,
      next !== null && h("div", { class: "pager" }, more),
    ];
  };
  return may("ListEvents") && section(title, live(load, render, SELDOM));
}
