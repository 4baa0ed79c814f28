// The envelopes that Redis still has, newest first.

/** @import { Envelope, EnvelopePage } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { PAGE_ROWS } from "../../api/paging.js";
import { may, read } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { addressOf } from "../../ui/address.js";
import { badge, card, empty, heading } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { money, number, text, time } from "../../ui/format.js";
import { envelopeLink, userLink } from "../../ui/links.js";
import { live } from "../../ui/live.js";
import { choicesOf, filterForm, lookUpForm } from "../../ui/search.js";
import { cursorPager, table } from "../../ui/table.js";

/** The parameters that are in cents. Only envelopes have any. */
export const MONEY_PARAMETERS = ["amount", "min_share", "max_share"];

const STATES = ["open", "emptied", "closed", "expired"];

export const createEnvelope = () =>
  action("CreateEnvelope", {
    label: "New envelope",
    verb: "Send envelope",
    title: "New envelope",
    explanation: "Players can grab it at once, and a share that is grabbed cannot be taken back.",
    style: "primary",
    inMoney: MONEY_PARAMETERS,
    hints: {
      envelope_id: "The id that game servers grab it by.",
      amount: "All the money in it.",
      count: "The number of shares.",
      ttl_seconds: "When it expires. 24 hours by default.",
      min_share: "The least that a share may have. 0.01 by default.",
      max_share: "The most that a share may have.",
    },
    done: ({ envelope_id, amount }) => [text(envelope_id), " is sent, with ", money(amount), "."],
    next: ({ envelope_id }) => addressOf(["envelopes", envelope_id]),
  });

/** @param {Envelope[]} envelopes */
const envelopesTable = (envelopes) =>
  table(envelopes, ({ envelope_id }) => envelope_id, [
    ["Envelope", ({ envelope_id }) => envelopeLink(envelope_id)],
    ["State", ({ state }) => badge(state)],
    ["Sender", ({ sender_id }) => userLink(sender_id)],
    ["Amount", ({ amount, currency }) => money(amount, currency), "numeric"],
    [
      "Grabbed",
      ({ grabbed_count, count }) => `${number(grabbed_count)} of ${number(count)}`,
      "numeric",
    ],
    ["Sent", ({ created_at }) => time(created_at)],
  ]);

/** @param {Query} query */
export function envelopesView({ sender_id, state, cursor }) {
  const render = (/** @type {EnvelopePage} */ { envelopes, next }) => {
    const none =
      sender_id || state || cursor
        ? empty("No envelope matches.")
        : empty("There are no envelopes yet.", createEnvelope());
    return [envelopes.length > 0 ? envelopesTable(envelopes) : none, cursorPager(next)];
  };
  const filters = filterForm([
    { name: "sender_id", label: "Sender" },
    { name: "state", label: "State", choices: choicesOf(STATES) },
  ]);
  return [
    heading("Envelopes", { actions: createEnvelope() }),
    h(
      "div",
      { class: "toolbar" },
      may("ListEnvelopes") && filters,
      may("GetEnvelope") && lookUpForm("Envelope id", ["envelopes"]),
    ),
    card(live(() => read("ListEnvelopes", { sender_id, state, cursor, count: PAGE_ROWS }), render)),
  ];
}
