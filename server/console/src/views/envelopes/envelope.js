// One envelope: where its money is, its shares, and the luckiest.

/** @import { Envelope, Grabs } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { PAGE_ROWS } from "../../api/paging.js";
import { read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { position } from "../../ui/address.js";
import { badge, empty, facts, figures, heading, section, shareBar } from "../../ui/blocks.js";
import { json, money, number, text, time } from "../../ui/format.js";
import { userLink } from "../../ui/links.js";
import { live } from "../../ui/live.js";
import { positionPager, table } from "../../ui/table.js";
import { ENVELOPE_KINDS, eventsSection } from "../ledger/events.js";

/**
 * @param {Query} query
 * @param {string} envelope_id
 */
export function envelopeView({ from }, envelope_id) {
  const first = position(from);
  const load = async () => {
    const envelope = await read("GetEnvelope", { envelope_id });
    return (
      envelope && {
        envelope,
        grabs: await readIfAllowed("ListGrabs", {
          envelope_id,
          start: first - 1,
          count: PAGE_ROWS,
        }),
      }
    );
  };
  const within = /** @type {[string, string]} */ (["Envelopes", "envelopes"]);
  const state = live(load, (found) => {
    if (!found)
      return [
        heading(text(envelope_id), { within }),
        empty(
          "There is no such envelope. A finished one is forgotten after the retention time, and then only the ledger has it.",
        ),
      ];
    const { envelope, grabs } = found;
    const close = action("CloseEnvelope", {
      label: "Close envelope",
      title: ["Close ", text(envelope_id), "?"],
      explanation: "Nobody can grab it after that, and what is left goes back to its sender.",
      isIrreversible: true,
      fixed: { envelope_id },
      done: ({ refunded, currency }) => [
        "The envelope is closed, with ",
        money(refunded, currency),
        " refunded.",
      ],
    });
    return [
      heading([text(envelope_id), " ", badge(envelope.state)], {
        within,
        actions: envelope.state === "open" && close,
      }),
      summary(envelope),
      grabs && section("Shares", shares(grabs, first, envelope)),
    ];
  });
  return [state, eventsSection("History", { target_id: envelope_id }, ENVELOPE_KINDS)];
}

/** @param {Envelope} envelope */
function summary(envelope) {
  const { amount, remaining, refunded, luckiest, min_share, max_share, currency } = envelope;
  const [grabbed, isOpen] = [amount - remaining - refunded, envelope.state === "open"];
  return section(
    "Money",
    figures({
      Grabbed: money(grabbed, currency),
      Refunded: money(refunded, currency),
      Left: money(remaining, currency),
      Amount: money(amount, currency),
    }),
    shareBar(amount, { grabbed, refunded }),
    facts({
      Shares: `${number(envelope.grabbed_count)} of ${number(envelope.count)} grabbed`,
      Luckiest: luckiest
        ? [userLink(luckiest.user_id), ", with ", money(luckiest.amount, currency)]
        : isOpen && "Known once it ends",
      Sender: userLink(envelope.sender_id),
      Sent: time(envelope.created_at),
      Expires: isOpen && time(envelope.expires_at),
      "A share must be at least": min_share && money(min_share, currency),
      "A share may be at most": max_share && money(max_share, currency),
      Metadata: json(envelope.metadata),
    }),
  );
}

/**
 * @param {Grabs} grabs
 * @param {number} first
 * @param {Envelope} envelope
 */
function shares({ total, entries }, first, envelope) {
  const [luckiest, currency] = [envelope.luckiest?.user_id, envelope.currency];
  if (total === 0) return empty("Nobody has grabbed a share.");
  const rows = table(
    entries.map((grab, index) => ({ ...grab, order: first + index })),
    ({ user_id }) => user_id,
    [
      ["Order", ({ order }) => number(order), "numeric"],
      [
        "User",
        ({ user_id }) => [
          userLink(user_id),
          user_id === luckiest && [" ", badge("luckiest", "good")],
        ],
      ],
      ["Share", ({ amount }) => amount !== null && money(amount, currency), "numeric"],
      ["Grabbed", ({ at }) => at && time(at)],
    ],
    luckiest,
  );
  return [rows, positionPager(first, total)];
}
