// The player that has a user's id.

/** @import { Player } from "ranknode" */
import { read } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireNew, requireUnchanged } from "../../forms/checks.js";
import { actionBar, empty, facts, section } from "../../ui/blocks.js";
import { number, text } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";

/**
 * Another spelling, such as 007, is another user on every board.
 * @param {string} id
 */
export const isPlayerId = (id) =>
  /^-?\d+$/.test(id) && String(BigInt.asIntN(64, BigInt(id))) === id;

/** @param {string} player_id */
export function playerSection(player_id) {
  const fixed = { player_id };
  const load = () => read("GetPlayer", fixed);
  const render = (/** @type {Player | null} */ player) => {
    const setting = { fixed, done: () => "The player is saved." };
    if (!player)
      return empty(
        "No player has this id.",
        action("SetPlayer", {
          label: "Create player",
          check: requireNew(load, "player_name"),
          title: `New player ${player_id}`,
          ...setting,
        }),
      );
    const edit = action("SetPlayer", {
      label: "Edit player",
      verb: "Save",
      title: `Edit player ${player_id}`,
      current: player,
      check: requireUnchanged(load, player),
      ...setting,
    });
    const { player_name, lv, exp, online } = player;
    return [
      facts({
        Name: text(player_name),
        Level: number(lv),
        Exp: number(exp),
        Online: online ? "Yes" : "No",
      }),
      actionBar(edit),
    ];
  };
  const content = isPlayerId(player_id)
    ? live(load, render, SELDOM)
    : empty("Only an integer can be a player's id.");
  return section("Player", content);
}
