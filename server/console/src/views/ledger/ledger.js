// The ledger, filtered.

/** @import { Query } from "../routes.js" */
import { choicesOf } from "../../ui/search.js";
import { TIME_FILTERS, logView } from "../log.js";
import {
  BOARD_KINDS,
  ENVELOPE_KINDS,
  STOCK_KINDS,
  WALLET_KINDS,
  eventSource,
  eventsTable,
  titleOfKind,
} from "./events.js";

/** @param {Query} query */
export function ledgerView(query) {
  return logView("Ledger", query, {
    filters: [
      { name: "user_id", label: "User" },
      { name: "target_id", label: "Good, envelope, board or currency" },
      { name: "hold_id", label: "Order, hold or cart" },
      {
        name: "kind",
        label: "Event",
        choices: choicesOf(
          [...ENVELOPE_KINDS, ...STOCK_KINDS, ...BOARD_KINDS, ...WALLET_KINDS],
          titleOfKind,
        ),
      },
      ...TIME_FILTERS,
    ],
    sourceOf: ({ user_id, target_id, hold_id, kind, since, until }) =>
      eventSource({ user_id, target_id, hold_id, kind, since, until }),
    render: (events) => eventsTable(events),
    whenEmpty: "No money, stock or prize has moved yet.",
    file: "ledger",
    fields: [
      "at",
      "kind",
      "target_id",
      "period",
      "user_id",
      "hold_id",
      "amount",
      "event_id",
      "reason",
      "caller",
      "currency",
      "unit",
    ],
  });
}
