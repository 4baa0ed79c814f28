// One board: its standings in a period, and its rules.

/** @import { Board, Params, Period } from "ranknode" */
/** @import { Filter } from "../../ui/search.js" */
/** @import { Query } from "../routes.js" */
import { hasPassed } from "../../api/clock.js";
import { gather } from "../../api/paging.js";
import { may, read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { addressWith } from "../../ui/address.js";
import { badge, empty, heading, notice, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { text, time } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";
import { filterForm } from "../../ui/search.js";
import { bansSection, liftMemberBan } from "../bans.js";
import { levelCurveLink } from "./level_curve.js";
import { prizes, winnersOf } from "./prizes.js";
import { LEVELS, boardActions, nextPeriods, periodsTable, rulesOf, stateOf } from "./rules.js";
import { loadStandings, standings } from "./standings.js";

/**
 * The standings are a part of their own, so that a wrong period leaves the form with which to choose another.
 * @param {Query} query
 * @param {string} name
 */
export function boardView(query, name) {
  const load = async () => {
    const board = await read("GetBoard", { board: name });
    const periods = (board?.period && (await readIfAllowed("ListPeriods", { board: name }))) || [];
    const period = query.period
      ? periods.find(({ period }) => period === query.period)
      : periods[0];
    return board && { board, periods, period, isFinal: board.final || (period?.final ?? false) };
  };
  const loadPage = async () => {
    const found = await load();
    return found && { ...found, ...(await loadStandings(found.board, query)) };
  };
  const loadWinners = async () => {
    const { board, period, isFinal } = (await load()) ?? {};
    if (!board || !isFinal || (board.period && !period)) return null;
    const winners = await gather(winnersOf(name, period?.period, query.member), query.cursor);
    return (winners.rows.length > 0 || board.rewards) && { board, period, winners };
  };
  const loadRules = async () => {
    const board = await read("GetBoard", { board: name });
    const hasMore = board?.period && ["open", "upcoming"].includes(stateOf(board));
    return board && { board, periods: hasMore ? await nextPeriods({ ...board }) : undefined };
  };
  return [
    live(load, (found) => {
      if (!found)
        return [
          heading(text(name), { within: ["Boards", "boards"] }),
          empty("There is no such board."),
        ];
      const { board, periods, period } = found;
      const actions = name === LEVELS ? levelCurveLink() : boardActions(board);
      return [
        heading([text(name), " ", badge(stateOf(board))], {
          within: ["Boards", "boards"],
          actions,
        }),
        filterForm(filtersOf(board, periods, query), "Show"),
        period && aboutPeriod(board, period),
      ];
    }),
    may("ListRewards") &&
      live(
        loadWinners,
        (found) => found && prizes(found.board, found.period?.period, found.winners, query.member),
        SELDOM,
        true,
      ),
    live(loadPage, (page) => page && standings(page, query)),
    live(
      loadRules,
      (rules) => rules && section("Rules", rulesOf(rules.board), periodsTable(rules.periods)),
      SELDOM,
    ),
    may("ListBannedMembers") && bans(name, query.bans),
  ];
}

/** @type {(board: string, cursor: string | undefined) => HTMLElement} */
function bans(board, cursor) {
  // The view's head says so if there is no such board.
  const list = async (/** @type {Params} */ options) =>
    (await read("GetBoard", { board }))
      ? read("ListBannedMembers", { board, ...options })
      : { banned: [], next: null };
  return bansSection("Banned from this board", list, cursor, {
    link: (member) => h("a", { href: addressWith({ member }) }, text(member)),
    lift: (member) => liftMemberBan(board, member, "small"),
  });
}

/**
 * @param {Board} board
 * @param {Period[]} periods
 * @param {Query} query
 */
function filtersOf(board, periods, { period: chosen, member }) {
  /** @type {[string, string][]} */
  const choices = periods.map(({ period, final }, index) => {
    const state = final ? " (final)" : index === 0 && stateOf(board) === "open" ? " (current)" : "";
    return [index === 0 && period !== chosen ? "" : period, period + state];
  });
  if (chosen && periods.every(({ period }) => period !== chosen)) choices.push([chosen, chosen]);
  /** @type {(Filter | false)[]} */
  const filters = [
    choices.length > 0 && { name: "period", label: "Period", choices },
    // The member decides the group and the ranks that are shown.
    !member && board.group_size !== null && { name: "group", label: "Group", isPosition: true },
    !member && { name: "from", label: "From rank", isPosition: true },
    { name: "member", label: "Find a member" },
  ];
  return filters.filter((filter) => filter !== false);
}

/**
 * @param {Board} board
 * @param {Period} period
 */
function aboutPeriod({ board, currency }, { period, starts_at, ends_at, final }) {
  const payment = `its prizes ${currency ? "are credited" : "can be claimed"}`;
  const hasEnded = hasPassed(ends_at);
  const state = final
    ? ` It is final, so ${payment}.`
    : hasEnded && " It has ended, and pays no prize until it is final.";
  const finalize = action("FinalizePeriod", {
    label: "Finalize period",
    title: `Finalize ${period}?`,
    explanation: `No late score, removal or ban changes it after that, and ${payment}.`,
    isIrreversible: true,
    fixed: { board, period },
    done: () => `${period} is final.`,
  });
  return notice(
    "plain",
    [`${period} runs from `, time(starts_at), " to ", time(ends_at), ".", state],
    hasEnded && !final && finalize,
  );
}
