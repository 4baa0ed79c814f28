// One board: its standings in a period, and its rules.

/** @import { Board, Period } from "ranknode" */
/** @import { Filter } from "../../ui/search.js" */
/** @import { Query } from "../routes.js" */
import { read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { badge, empty, heading, notice, section } from "../../ui/blocks.js";
import { text, time } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";
import { filterForm } from "../../ui/search.js";
import { levelCurveLink } from "./level_curve.js";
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
    live(loadPage, (page) => page && standings(page, query)),
    live(
      loadRules,
      (rules) => rules && section("Rules", rulesOf(rules.board), periodsTable(rules.periods)),
      SELDOM,
    ),
  ];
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
  const prizes = `its prizes ${currency ? "are credited" : "can be claimed"}`;
  const hasEnded = Date.parse(ends_at) <= Date.now();
  const state = final
    ? ` It is final, so ${prizes}.`
    : hasEnded && " It has ended, and pays no prize until it is final.";
  const finalize = action("FinalizePeriod", {
    label: "Finalize period",
    title: `Finalize ${period}?`,
    explanation: `No late score, removal or ban changes it after that, and ${prizes}.`,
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
