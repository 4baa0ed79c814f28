// Who has won a final period, and which of them are still owed their prizes.

/** @import { Board, Winner } from "ranknode" */
/** @import { Rows, Source } from "../../api/paging.js" */
import { read } from "../../api/session.js";
import { badge, empty, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { downloadButton } from "../../ui/download.js";
import { inCurrency, number, text, time } from "../../ui/format.js";
import { memberLink } from "../../ui/links.js";
import { cursorPager, table } from "../../ui/table.js";

/** @type {(board: string, period?: string, member?: string) => Source<Winner>} */
export const winnersOf = (board, period, member) => async (cursor, count) => {
  const { rewards, next } = await read("ListRewards", { board, period, member, cursor, count });
  return { rows: rewards, next };
};

/**
 * @param {Board} board
 * @param {string | undefined} period
 * @param {Rows<Winner>} winners
 * @param {string} [member] The only one who was asked for.
 */
export function prizes(board, period, { rows, next }, member) {
  if (rows.length === 0)
    return section(
      "Prizes",
      empty([member ? text(member) : "Nobody", " has won ", member ? "no" : "a", " prize here."]),
    );
  const { currency } = board;
  const paid = currency ? "credited" : "claimed";
  const list = table(rows, (winner) => winner.member, [
    ["Rank", ({ rank }) => number(rank), "numeric"],
    ["Member", (winner) => memberLink(board, winner.member)],
    [
      "Prize",
      ({ amount }) => (currency ? inCurrency(amount, currency) : number(amount)),
      "numeric",
    ],
    ["State", ({ claimed_at }) => (claimed_at ? badge(paid, "good") : badge("owed", "warning"))],
    ["When", ({ claimed_at }) => claimed_at && time(claimed_at)],
  ]);
  const download = downloadButton("prizes", () => winnersOf(board.board, period), [
    "rank",
    "member",
    "amount",
    "claimed_at",
  ]);
  return section("Prizes", list, cursorPager(next), h("div", { class: "pager" }, download));
}
