// One cart, with the state of each item. For an id that no cart has, the orders and holds that have it.

/** @import { Cart, Event, Hold } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { may, read, readIfAllowed } from "../../api/session.js";
import { badge, empty, facts, heading, section } from "../../ui/blocks.js";
import { number, text, time } from "../../ui/format.js";
import { goodLink, userLink } from "../../ui/links.js";
import { SELDOM, live } from "../../ui/live.js";
import { table } from "../../ui/table.js";
import { WALLET_KINDS, eventsSection } from "../ledger/events.js";
import { heldActions, refund } from "./hold.js";

/**
 * @param {Query} _query
 * @param {string} cart_id
 */
export function cartView(_query, cart_id) {
  const load = async () => {
    const cart = await read("GetCart", { cart_id });
    const items = (cart?.items ?? []).map(async (item) => ({
      ...item,
      hold: await readIfAllowed("GetHold", { good_id: item.good_id, hold_id: cart_id }),
    }));
    return { cart, items: await Promise.all(items) };
  };
  // An order of any other good may have the same id.
  const isItsOwn = async () => {
    const cart = await read("GetCart", { cart_id });
    return (/** @type {Event} */ event) =>
      !cart ||
      (event.user_id === cart.user_id &&
        cart.items.some(({ good_id }) => concerns(event, good_id)));
  };
  return [
    live(load, ({ cart, items }) => render(cart_id, cart, items), SELDOM),
    eventsSection("History", { hold_id: cart_id }, undefined, isItsOwn),
  ];
}

/**
 * A payment's reason is the kind and the good of the event that caused it.
 * @type {(event: Event, goodId: string) => boolean}
 */
const concerns = ({ kind, target_id, reason = "" }, goodId) =>
  (WALLET_KINDS.includes(kind) ? reason.slice(reason.indexOf(":") + 1) : target_id) === goodId;

/**
 * @param {string} cart_id
 * @param {Cart | null} cart
 * @param {{good_id: string, quantity: number, hold?: Hold | null}[]} items
 */
function render(cart_id, cart, items) {
  if (!cart)
    return [
      heading(text(cart_id), { within: ["Stock", "stock"] }),
      empty(
        may("ListEvents")
          ? "No cart has this id now. The history has any orders, holds and forgotten carts that had it."
          : "No cart has this id now. To find an order, open its good first.",
      ),
    ];
  const isHeld = cart.state === "held";
  const rows = table(items, ({ good_id }) => good_id, [
    ["Good", ({ good_id }) => goodLink(good_id)],
    ["State", ({ hold }) => hold && badge(hold.state)],
    ["Units", ({ quantity }) => number(quantity), "numeric"],
    ["Refunded", ({ hold }) => hold && number(hold.refunded), "numeric"],
    ["Actions", ({ hold }) => hold && refund(hold, "small"), "buttons"],
  ]);
  return [
    heading([text(cart_id), " ", badge(cart.state)], {
      within: ["Stock", "stock"],
      actions: isHeld && heldActions("Cart", { cart_id }),
    }),
    section(
      "Items",
      facts({
        User: userLink(cart.user_id),
        Expires: isHeld && cart.expires_at && time(cart.expires_at),
      }),
      rows,
    ),
  ];
}
