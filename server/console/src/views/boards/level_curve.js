// The exp that each level takes.

/** @import { Query } from "../routes.js" */
import { PAGE_ROWS } from "../../api/paging.js";
import { may, read } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { requireUnchanged } from "../../forms/checks.js";
import { addressOf, position } from "../../ui/address.js";
import { card, empty, heading } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { number } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";
import { positionPager, table } from "../../ui/table.js";

export const levelCurveLink = () =>
  may("GetLevelCurve") &&
  h("a", { class: "button", href: addressOf(["level-curve"]) }, "Level curve");

/** @type {(steps: number[] | null) => string} */
const summary = (steps) =>
  steps
    ? `The highest level is ${number(steps.length + 1)}.`
    : "Every level takes 100 exp, with no highest level.";

/** @param {Query} query */
export function levelCurveView({ from }) {
  const render = (/** @type {number[] | null} */ steps) => {
    const edit = action("SetLevelCurve", {
      label: "Edit",
      verb: "Save",
      title: "Edit the level curve",
      explanation:
        "Players keep the levels that they have reached, also those that a mistake here gives them.",
      style: "primary",
      current: { steps },
      check: requireUnchanged(async () => ({ steps: await read("GetLevelCurve") }), { steps }),
      hints: {
        steps:
          "The exp from level 1 to 2, from 2 to 3, and so on. Part them with a comma and a space, or paste a column. Empty means 100 for every level.",
      },
      preview: (params) => {
        const typed = /** @type {number[] | null} */ (params.steps);
        return [
          h("p", {}, summary(typed)),
          typed &&
            h(
              "p",
              {},
              "Steps: ",
              typed
                .slice(0, PAGE_ROWS)
                .map((step) => JSON.stringify(step))
                .join(" → "),
            ),
        ];
      },
      done: () => "The level curve is saved.",
    });
    return [
      heading("Level curve", { within: ["Boards", "boards"], actions: edit }),
      card(steps ? levels(steps, position(from)) : empty(summary(null))),
    ];
  };
  return live(() => read("GetLevelCurve"), render, SELDOM);
}

/**
 * @param {number[]} steps
 * @param {number} first
 */
function levels(steps, first) {
  let total = 0n;
  const rows = steps.map((step, index) => ({
    level: index + 2,
    step,
    total: (total += BigInt(step)),
  }));
  const page = table(rows.slice(first - 1, first - 1 + PAGE_ROWS), ({ level }) => String(level), [
    ["Level", ({ level }) => number(level), "numeric"],
    ["Exp from the level before", ({ step }) => number(step), "numeric"],
    ["Exp from level 1", (row) => number(row.total), "numeric"],
  ]);
  return [h("p", {}, summary(steps)), page, positionPager(first, steps.length)];
}
