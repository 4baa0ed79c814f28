// One hold, order or item of a cart.

/** @import { Cart, Event, Hold, Params } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { addressOf } from "../../ui/address.js";
import { badge, empty, facts, heading, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { counted, inCurrency, number, text, time } from "../../ui/format.js";
import { goodLink, userLink } from "../../ui/links.js";
import { live } from "../../ui/live.js";
import { STOCK_KINDS, eventsSection } from "../ledger/events.js";

/**
 * @param {Query} _query
 * @param {string} good_id
 * @param {string} hold_id
 */
export function holdView(_query, good_id, hold_id) {
  const load = () =>
    Promise.all([
      read("GetHold", { good_id, hold_id }),
      readIfAllowed("GetCart", { cart_id: hold_id }),
    ]);
  const render = (/** @type {[Hold | null, Cart | null | undefined]} */ [hold, cart]) => {
    const within = /** @type {[string, string, string]} */ ([good_id, "stock", good_id]);
    if (!hold)
      return [
        heading(text(hold_id), { within }),
        empty(
          "This good has no such hold or order. A finished one is forgotten after the retention time.",
        ),
      ];
    const isInCart = cart?.items.some((item) => item.good_id === good_id);
    const actions = [
      hold.state === "held" && !isInCart && heldActions("Hold", { good_id, hold_id }),
      isInCart && h("a", { class: "button", href: addressOf(["carts", hold_id]) }, "Open its cart"),
      refund(hold),
    ];
    const details = facts({
      Good: goodLink(good_id),
      User: userLink(hold.user_id),
      Units: number(hold.quantity),
      "Paid for each": hold.price && hold.currency && inCurrency(hold.price, hold.currency),
      Refunded: hold.refunded > 0 && number(hold.refunded),
      Expires: hold.state === "held" && hold.expires_at && time(hold.expires_at),
    });
    return [
      heading([text(hold_id), " ", badge(hold.state)], { within, actions }),
      section("Details", details),
    ];
  };
  // Once a hold is forgotten, another buyer's can have its id.
  const isItsOwn = async () => {
    const hold = await read("GetHold", { good_id, hold_id });
    return (/** @type {Event} */ { user_id }) => !hold || user_id === hold.user_id;
  };
  const history = eventsSection("History", { target_id: good_id, hold_id }, STOCK_KINDS, isItsOwn);
  return [live(load, render), history];
}

/**
 * What can be done to a hold or a cart while it is held.
 * @param {"Hold" | "Cart"} kind
 * @param {Params} fixed
 */
export function heldActions(kind, fixed) {
  const noun = kind.toLowerCase();
  const done = (/** @type {Hold | Cart} */ { state, expires_at }) =>
    state === "held" && expires_at
      ? [`The ${noun} is extended until `, time(expires_at), "."]
      : `The ${noun} is ${state}.`;
  const irreversible = { isIrreversible: true, fixed, done };
  return [
    action(`Extend${kind}`, {
      label: "Extend",
      title: `Extend this ${noun}`,
      suggested: { ttl_seconds: 900 },
      fixed,
      done,
    }),
    action(`Confirm${kind}`, {
      label: "Confirm",
      title: `Confirm this ${noun}?`,
      explanation: "Its units count as sold. Do this only if the buyer has paid.",
      ...irreversible,
    }),
    action(`Cancel${kind}`, {
      label: `Cancel ${noun}`,
      title: `Cancel this ${noun}?`,
      explanation: "Its units go back on sale, and any price goes back to the buyer's balance.",
      ...irreversible,
    }),
  ];
}

/**
 * @param {Hold} hold
 * @param {"small"} [style]
 */
export function refund({ good_id, hold_id, state, quantity, refunded, price }, style) {
  const payment = price
    ? "The buyer's balance gets back the price that was paid."
    : "Paying the buyer back is up to the game.";
  const button = action("RefundHold", {
    label: "Refund",
    title: ["Refund ", text(good_id), " of ", text(hold_id), "?"],
    explanation: `${counted(quantity - refunded, "unit")} can be refunded. The ledger records the refund. ${payment}`,
    isIrreversible: true,
    style,
    // A colleague may just have refunded the same complaint.
    fixed: { good_id, hold_id, if_refunded: refunded },
    suggested: { quantity: quantity - refunded, restock: true },
    required: ["quantity"],
    hints: {
      quantity: "The units to refund.",
      restock: "Whether the units go back on sale. If not, the good's total falls by as many.",
    },
    done: (_, params) => `${counted(Number(params.quantity), "unit")} refunded.`,
    now: (after) => `That makes ${number(after.refunded)} of its ${number(after.quantity)} in all.`,
  });
  return state === "confirmed" && button;
}
