// A board's rules: in words, and in the dialogs that make, change and end a board.

/** @import { Board, Entry, Params, Period } from "ranknode" */
import { hasPassed } from "../../api/clock.js";
import { readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireUnchanged } from "../../forms/checks.js";
import { addressOf } from "../../ui/address.js";
import { facts, notice } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { VIEWER_ZONE, counted, json, number, text, time } from "../../ui/format.js";
import { table } from "../../ui/table.js";

/** The name of the built-in ranking of players. */
export const LEVELS = "lv";

const PREVIEWED_PERIODS = 3;

/** @type {Record<string, string>} */
const UNITS = { daily: "day", weekly: "week", monthly: "month" };

/** @type {Record<string, string>} */
const SCORES = { best: "Best score", set: "Latest score", sum: "Sum of scores" };

/** Options that no longer matter to a final board, and so are not asked for. */
const ONLY_BEFORE_FINAL = {
  ends_at: undefined,
  max_submissions: undefined,
  rewards: undefined,
  reward_threshold: undefined,
};

/** @param {Board} board */
export function stateOf({ final, starts_at, ends_at }) {
  if (final) return "final";
  if (ends_at && hasPassed(ends_at)) return "ended";
  return starts_at && !hasPassed(starts_at) ? "upcoming" : "open";
}

/** @param {Board} board */
export function rankingOf({ board, order, operator, group_size }) {
  const groups = group_size ? `, in groups of ${number(group_size)}` : "";
  return board === LEVELS
    ? "Highest level"
    : `${SCORES[operator]}, ${order === "asc" ? "low" : "high"} first${groups}`;
}

/** @param {Board} board */
export function scheduleOf({ period, every, timezone }) {
  const unit = UNITS[period ?? ""];
  return unit ? `Every ${every && every > 1 ? counted(every, unit) : unit}, ${timezone}` : "Never";
}

/**
 * @param {Board} board
 * @param {Entry} entry
 */
export function prizeFor({ rewards, reward_threshold, order }, { rank, score }) {
  const threshold = reward_threshold ?? score;
  const isGoodEnough = order === "asc" ? score <= threshold : score >= threshold;
  return isGoodEnough ? rewards?.find(({ to_rank }) => rank <= to_rank)?.amount : undefined;
}

/** @param {Board} board */
export function rulesOf(board) {
  const prizes = board.rewards?.map(({ to_rank, amount }, index, all) => {
    const first = (all[index - 1]?.to_rank ?? 0) + 1;
    return h(
      "div",
      {},
      first === to_rank ? `Rank ${number(first)}` : `Ranks ${number(first)}–${number(to_rank)}`,
      `: ${number(amount)}`,
    );
  });
  return facts({
    Members: board.members === "teams" && "Teams, which a user's ban or erasure leaves alone",
    "Ranks by": rankingOf(board),
    Subscore: board.subscore && (board.subscore === "asc" ? "Lowest first" : "Highest first"),
    Ties: board.ties === "shared" ? "Share a rank" : "First to arrive wins",
    "Starts afresh": scheduleOf(board),
    Keeps: board.period && counted(board.keep, "past period"),
    Starts: board.starts_at && time(board.starts_at),
    Ends: board.ends_at && time(board.ends_at),
    Submissions: board.max_submissions && `At most ${number(board.max_submissions)} each`,
    // What is final pays the prizes that it had, whatever the board has now.
    [board.period ? "Prizes of periods that are not final" : "Prizes"]: !board.final && prizes,
    "Worst score that wins":
      !board.final && board.reward_threshold !== undefined && number(board.reward_threshold),
    "Credited in": board.currency && text(board.currency),
    Metadata: json(board.metadata),
  });
}

/** @param {Params} rules A board, or the parameters that would make one. */
export function nextPeriods({ period, timezone, starts_at, ends_at, every }) {
  return readIfAllowed("PreviewPeriods", {
    count: PREVIEWED_PERIODS,
    period,
    timezone,
    starts_at,
    ends_at,
    every,
  });
}

/** @param {Period[] | undefined} periods */
export function periodsTable(periods) {
  if (!periods?.length) return null;
  const rows = table(periods, ({ period }) => period, [
    ["Period", ({ period }) => period],
    ["Starts", ({ starts_at }) => time(starts_at)],
    ["Ends", ({ ends_at }) => time(ends_at)],
  ]);
  return h("div", {}, h("h3", {}, "Coming periods"), rows);
}

export const createBoard = () =>
  action("CreateBoard", {
    label: "New board",
    verb: "Create board",
    title: "New board",
    style: "primary",
    suggested: {
      order: "desc",
      operator: "best",
      period: "none",
      ties: "first",
      members: "users",
      timezone: VIEWER_ZONE,
    },
    hints: {
      board: "The name that game servers call it by.",
      order: "Which scores rank first.",
      operator: "What a new score does to a member's last.",
      period: "How often the board starts afresh.",
      ties: "How equal scores rank.",
      starts_at: "No score counts before this. Periods then turn at this time of day.",
      ends_at: "No score counts from this time on.",
    },
    preview: async (params) => periodsTable(await nextPeriods(params)),
    done: ({ board }) => ["The board ", text(board), " is made."],
    next: ({ board }) => addressOf(["boards", board]),
  });

/** @param {Board} board */
export function boardActions(board) {
  const [fixed, name] = [{ board: board.board }, text(board.board)];
  const preview = async (/** @type {Params} */ changes) => [
    board.period &&
      Number(changes.keep ?? Infinity) < board.keep &&
      notice(
        "warning",
        "Older periods will be deleted with their scores and claims. This cannot be undone.",
      ),
    periodsTable(await nextPeriods({ ...board, ...changes })),
  ];
  return [
    action("UpdateBoard", {
      label: "Edit",
      verb: "Save",
      title: ["Edit ", name],
      fixed: { ...fixed, ...(board.final && ONLY_BEFORE_FINAL) },
      current: { members: "users", ...board },
      check: requireUnchanged(
        () => readIfAllowed("GetBoard", fixed),
        board,
        ({ members, ...others }) => ({
          ...others,
          ...(members !== undefined && { members: members === "users" ? undefined : members }),
        }),
      ),
      hints: { ends_at: "No score counts from this time on." },
      preview,
      done: () => "The board is saved.",
    }),
    !board.final &&
      action("FinalizeBoard", {
        label: "Finalize board",
        title: ["Finalize ", name, "?"],
        explanation: `The board ends now if it has not ended. No score, removal or ban changes it after that, and its prizes ${board.currency ? "are credited at once" : "can be claimed"}.`,
        isIrreversible: true,
        fixed,
        done: () => "The board is final.",
      }),
    action("DeleteBoard", {
      label: "Delete",
      title: ["Delete ", name, "?"],
      explanation:
        "All its scores, periods, bans and claims are deleted. Prizes that nobody has claimed are lost.",
      isIrreversible: true,
      fixed,
      done: () => "The board is deleted.",
      next: () => addressOf(["boards"]),
    }),
  ];
}
