// Who is banned, from one board or from all, and the dialogs that lift a ban.

/** @import { BanPage } from "ranknode" */
/** @import { Rows } from "../api/paging.js" */
/** @import { Content } from "../ui/dom.js" */
import { gather } from "../api/paging.js";
import { action } from "../forms/action.js";
import { empty, section } from "../ui/blocks.js";
import { text } from "../ui/format.js";
import { SELDOM, live } from "../ui/live.js";
import { cursorPager, table } from "../ui/table.js";

/**
 * @param {string} title
 * @param {(options: {cursor?: string, count: number}) => Promise<BanPage>} list
 * @param {string | undefined} cursor The address has it as `bans`.
 * @param {{link: (id: string) => Content, lift: (id: string) => Content}} cells
 */
export function bansSection(title, list, cursor, { link, lift }) {
  const load = () =>
    gather(async (cursor, count) => {
      const { banned, next } = await list({ cursor, count });
      return { rows: banned, next };
    }, cursor);
  const render = (/** @type {Rows<string>} */ { rows, next }) => [
    rows.length === 0
      ? empty(cursor ? "Nobody else is banned." : "Nobody is banned.")
      : table([...new Set(rows)].sort(), String, [
          ["Id", link],
          ["Actions", lift, "buttons"],
        ]),
    cursorPager(next, "bans"),
  ];
  return section(title, live(load, render, SELDOM));
}

/** @type {(board: string, member: string, style?: "small") => Content} */
export const liftMemberBan = (board, member, style) =>
  action("BanMember", {
    label: "Lift ban",
    title: ["Lift the ban on ", text(member), "?"],
    explanation: "They get back their places in the periods that are not final.",
    style,
    fixed: { board, member, banned: false },
    done: () => "This board's ban is lifted.",
  });

/** @type {(user_id: string, style?: "small") => Content} */
export const liftUserBan = (user_id, style) =>
  action("BanUser", {
    label: "Lift ban",
    title: ["Lift the ban on ", text(user_id), "?"],
    explanation: "They get back their places, except on boards that have banned them too.",
    style,
    fixed: { user_id, banned: false },
    done: () => "The ban from every board is lifted.",
  });
