// A page of a board's standings, or the members around one, with what can be done to each.

/** @import { Board, Entry, Player } from "ranknode" */
/** @import { Column } from "../../ui/table.js" */
/** @import { Query } from "../routes.js" */
import { PAGE_ROWS } from "../../api/paging.js";
import { read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireUnchanged } from "../../forms/checks.js";
import { addressWith, position } from "../../ui/address.js";
import { empty, notice, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { counted, json, number, text } from "../../ui/format.js";
import { memberLink, userLink } from "../../ui/links.js";
import { positionPager, table } from "../../ui/table.js";
import { liftMemberBan } from "../bans.js";
import { LEVELS, prizeFor } from "./rules.js";

const ROWS_AROUND_A_MEMBER = 11;

/**
 * @param {Board} rules
 * @param {Query} query
 */
export async function loadStandings(
  { board, group_size, members },
  { period, group, member, from },
) {
  if (!member) {
    const where = { board, period, group: group_size ? position(group) : undefined };
    return {
      page: await read("GetRange", { ...where, start: position(from) - 1, count: PAGE_ROWS }),
    };
  }
  const [page, isBannedHere, isBannedEverywhere] = await Promise.all([
    read("GetAround", { board, member, period, count: ROWS_AROUND_A_MEMBER }),
    readIfAllowed("IsMemberBanned", { board, member }),
    members !== "teams" && readIfAllowed("IsUserBanned", { user_id: member }),
  ]);
  return { page, isBannedHere, isBannedEverywhere };
}

/**
 * @param {Awaited<ReturnType<typeof loadStandings>> & {board: Board, isFinal: boolean}} loaded
 * @param {Query} query
 */
export function standings(
  { board, isFinal, page, isBannedHere, isBannedEverywhere },
  { member, group, from },
) {
  const { entries, total, groups } = page;
  const shownGroup = entries[0]?.group ?? position(group);
  if (!member && groups && shownGroup > groups) {
    return section(
      "Standings",
      empty(`There is no group ${number(shownGroup)}: there are ${number(groups)}.`),
    );
  }
  const title =
    groups && (!member || entries.length > 0)
      ? `Standings of group ${number(shownGroup)} of ${number(groups)}`
      : "Standings";
  const columns = board.board === LEVELS ? PLAYER_COLUMNS : scoreColumns(board, isFinal);
  const rows =
    entries.length > 0 &&
    table(
      entries,
      (entry) => entry.member,
      [
        ["Rank", ({ rank }) => number(rank), "numeric"],
        ["Member", (entry) => memberLink(board, entry.member)],
        ...columns,
        [
          "Actions",
          (entry) => !isFinal && memberActions(board.board, page.period, entry),
          "buttons",
        ],
      ],
      member,
    );
  if (!member) {
    const nobody =
      board.board === LEVELS ? "No player has passed level 1 yet." : "Nobody has a score here yet.";
    return section(title, rows, total > 0 ? positionPager(position(from), total) : empty(nobody));
  }
  const lift = liftMemberBan(board.board, member);
  const toTop = h("a", { class: "button", href: addressWith({ member: null }) }, "Show the top");
  return section(
    title,
    isBannedHere && notice("warning", [text(member), " is banned from this board."], lift),
    isBannedEverywhere && notice("warning", [userLink(member), " is banned from every board."]),
    rows || empty([text(member), " has no rank here."]),
    h("div", { class: "pager" }, rows && h("span", {}, `Among ${counted(total, "member")}`), toTop),
  );
}

/** @type {(entry: Entry) => Player} */
const playerOf = ({ metadata }) => /** @type {Player} */ (metadata);

/** @type {Column<Entry>[]} */
const PLAYER_COLUMNS = [
  ["Name", (entry) => text(playerOf(entry).player_name), "wide"],
  ["Level", (entry) => number(playerOf(entry).lv), "numeric"],
  ["Exp", (entry) => number(playerOf(entry).exp), "numeric"],
];

/**
 * A final period keeps the rewards that it had, which the board may no longer show.
 * @type {(board: Board, isFinal: boolean) => Column<Entry>[]}
 */
const scoreColumns = (board, isFinal) => [
  ["Score", ({ score }) => number(score), "numeric"],
  ["Subscore", ({ subscore }) => subscore != null && number(subscore), "numeric"],
  ["Prize", (entry) => !isFinal && prizeFor(board, entry)?.toLocaleString("en"), "numeric"],
  ["Metadata", ({ metadata }) => json(metadata), "wide"],
];

/**
 * @param {string} board
 * @param {string | null} period
 * @param {Entry} entry
 */
function memberActions(board, period, entry) {
  const { member } = entry;
  const load = async () => {
    const page = await readIfAllowed("GetRanks", { board, members: [member], period });
    return page && (page.entries[0] ?? null);
  };
  const correct = action("SetScore", {
    label: "Correct",
    title: ["Correct the score of ", text(member)],
    explanation: "They keep their arrival, by which equal scores rank.",
    style: "small",
    fixed: { board, member, period, ...(entry.subscore === undefined && { subscore: undefined }) },
    current: entry,
    hints: {
      subscore: "",
      metadata: "Any JSON, up to 2 KiB. It can be replaced, but not removed.",
    },
    check: requireUnchanged(load, entry, ({ score, subscore, metadata }) => ({
      score,
      subscore: subscore ?? entry.subscore,
      ...(metadata !== undefined && { metadata }),
    })),
    done: ({ score }) => `The score is set to ${number(score)}.`,
    now: ({ rank }) => `It has rank ${number(rank)}.`,
  });
  const remove = action("RemoveScore", {
    label: "Remove",
    title: ["Remove the score of ", text(member), "?"],
    explanation: `It is deleted from ${period ?? "this board"}. They can submit a new one.`,
    isIrreversible: true,
    style: "small",
    fixed: { board, member, period },
    done: () => "The score is removed.",
  });
  const ban = action("BanMember", {
    label: "Ban",
    title: ["Ban ", text(member), " from this board?"],
    explanation:
      "They are hidden from every period that is not final, and their scores are refused. To lift the ban, find the member here.",
    style: "small",
    fixed: { board, member, banned: true },
    check: (_, isRetry) => requireOpen(board, isRetry ? null : period),
    done: () => [text(member), " is banned", period && " from the periods that are not final", "."],
  });
  return [board !== LEVELS && [correct, remove], ban];
}

/**
 * The node would take the ban for the sake of the later periods, and leave the member in this one.
 * @type {(board: string, period: string | null) => Promise<void>}
 */
async function requireOpen(board, period) {
  const periods = period === null ? [] : await readIfAllowed("ListPeriods", { board });
  if (periods?.some((kept) => kept.period === period && kept.final))
    throw new Error(`${period} has become final, so a ban would change no rank and no prize in it`);
}
