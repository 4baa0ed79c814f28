// Links to the things that have a view of their own. One that the caller may not read is only named.

/** @import { Board, Method } from "ranknode" */
/** @import { Query } from "./address.js" */
/** @import { Content } from "./dom.js" */
import { may } from "../api/session.js";
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { text } from "./format.js";

/** @type {(getter: Method, path: string[], query?: Query, label?: string) => HTMLElement} */
function linkTo(getter, path, query, label = path.at(-1) ?? "") {
  const name = text(label);
  return may(getter) ? h("a", { href: addressOf(path, query) }, name) : h("span", {}, name);
}

/** @type {(id: string, query?: Query) => HTMLElement} */
export const boardLink = (id, query) => linkTo("GetBoard", ["boards", id], query);

/** @param {string} id */
export const envelopeLink = (id) => linkTo("GetEnvelope", ["envelopes", id]);

/** @param {string} id */
export const goodLink = (id) => linkTo("GetStock", ["stock", id]);

/** @type {(goodId: string, id: string, label?: string) => HTMLElement} */
export const holdLink = (goodId, id, label) => linkTo("GetHold", ["stock", goodId, id], {}, label);

/** @param {string | null} id */
export const userLink = (id) => id !== null && linkTo("GetStandings", ["users", id]);

/**
 * A team may have a user's id, and is not that user.
 * @type {(board: Board, member: string) => Content}
 */
export const memberLink = ({ members }, member) => (members === "teams" ? text : userLink)(member);
