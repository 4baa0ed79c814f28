// All that the store has of one user.

/** @import { Event, Standing } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { may, read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { badge, card, empty, heading, notice, section } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { number, text } from "../../ui/format.js";
import { boardLink, userLink } from "../../ui/links.js";
import { SELDOM, live } from "../../ui/live.js";
import { lookUpForm } from "../../ui/search.js";
import { table } from "../../ui/table.js";
import { bansSection, liftUserBan } from "../bans.js";
import { STOCK_KINDS, WALLET_KINDS, eventsSection } from "../ledger/events.js";
import { isPlayerId, playerSection } from "./player.js";
import { walletSection } from "./wallet.js";

/** @param {Query} query */
export const usersView = ({ bans }) => [
  heading("Users"),
  card(
    h(
      "p",
      {},
      "Type an id to see that user's player, standings, wallet, purchases, grabs and prizes.",
    ),
    lookUpForm("User id", ["users"]),
  ),
  may("ListBannedUsers") &&
    bansSection("Banned from every board", (options) => read("ListBannedUsers", options), bans, {
      link: userLink,
      lift: (id) => liftUserBan(id, "small"),
    }),
];

/**
 * @param {Query} _query
 * @param {string} user_id
 */
export function userView(_query, user_id) {
  const plain = user_id.normalize("NFKC");
  const head = (/** @type {boolean | undefined} */ isBanned) =>
    heading([text(user_id), " ", isBanned && badge("banned", "bad")], {
      within: ["Users", "users"],
      actions: userActions(user_id, isBanned),
    });
  return [
    live(() => readIfAllowed("IsUserBanned", { user_id }), head, SELDOM),
    plain !== user_id &&
      notice("warning", [
        "This id has full-width or other unusual characters. Did you mean ",
        userLink(plain),
        "?",
      ]),
    h(
      "div",
      { class: "columns" },
      playerSection(user_id),
      section(
        "Standings",
        live(() => standingsOf(user_id), standings, SELDOM),
      ),
    ),
    may("GetBalances") && may("ListCurrencies") && walletSection(user_id),
    !may("ListEvents") &&
      notice("plain", "Purchases, grabs and prizes are in the ledger, which you may not read."),
    eventsSection("Payments", { user_id }, WALLET_KINDS),
    eventsSection("Purchases", { user_id }, STOCK_KINDS),
    eventsSection("Grabs", { user_id, kind: "grabbed" }),
    eventsSection("Prizes", { user_id }, ["reward_due", "reward_claimed"], isOfUser),
    eventsSection("Envelopes sent", { user_id, kind: "envelope_created" }),
  ];
}

/** A team may have the user's id, so what that id has on these boards is not the user's. */
async function boardsOfTeams() {
  const boards = (await readIfAllowed("ListBoards", {})) ?? [];
  return new Set(boards.filter(({ members }) => members === "teams").map(({ board }) => board));
}

async function isOfUser() {
  const ofTeams = await boardsOfTeams();
  return (/** @type {Event} */ { target_id }) => !ofTeams.has(target_id);
}

/** @param {string} member */
async function standingsOf(member) {
  const [all, ofTeams] = await Promise.all([read("GetStandings", { member }), boardsOfTeams()]);
  return all.filter(({ board }) => !ofTeams.has(board));
}

/** @param {Standing[]} all */
function standings(all) {
  if (all.length === 0) return empty("No rank in the current period of any board.");
  return table(all, ({ board }) => board, [
    ["Board", ({ board, entry }) => boardLink(board, { member: entry.member })],
    ["Period", ({ period }) => period],
    ["Group", ({ entry }) => entry.group, "numeric"],
    ["Rank", ({ entry }) => number(entry.rank), "numeric"],
    ["Score", ({ entry }) => number(entry.score), "numeric"],
  ]);
}

/**
 * @param {string} user_id
 * @param {boolean | undefined} isBanned Unknown to a caller who may not ask.
 */
function userActions(user_id, isBanned) {
  const ban = action("BanUser", {
    label: "Ban",
    title: ["Ban ", text(user_id), " from every board?"],
    explanation:
      "They are hidden from every period that is not final, on future boards too but not on those of teams, and their scores are refused. They can still buy and grab.",
    fixed: { user_id, banned: true },
    done: () => "The user is banned from every board and period that is not final.",
  });
  let wasKnown = true;
  const erase = action("EraseUser", {
    label: "Erase",
    title: ["Erase ", text(user_id), "?"],
    explanation:
      "The player and the open scores are deleted. Everywhere else, the ledger included, a pseudonym takes the id's place. Stop the user's calls first, and keep this tab open until it is done.",
    isIrreversible: true,
    fixed: { user_id },
    preview: async () =>
      !(wasKnown = await isKnown(user_id)) &&
      notice("warning", "You can see no player, rank or event with this id. Check its spelling."),
    isUnfinished: ({ done }) => !done,
    done: () =>
      wasKnown
        ? "The user is erased."
        : "Nothing is stored under this id now, but none of the user's data was to be seen before either.",
  });
  return [isBanned !== true && ban, isBanned !== false && liftUserBan(user_id), erase];
}

/**
 * Erasing a mistyped id succeeds too, and would leave the real user as they are.
 * @param {string} user_id
 */
async function isKnown(user_id) {
  const [player, ranks, ledger] = await Promise.all([
    isPlayerId(user_id) && readIfAllowed("GetPlayer", { player_id: user_id }),
    readIfAllowed("GetStandings", { member: user_id }),
    readIfAllowed("ListEvents", { user_id, count: 1 }).catch(() => undefined),
  ]);
  return Boolean(player || ranks?.length || ledger?.events.length);
}
