// A user's balances, and the dialogs that change them.

/** @import { Params } from "ranknode" */
import { read, readIfAllowed } from "../../api/session.js";
import { action } from "../../forms/action.js";
import { actionBar, empty, notice, section } from "../../ui/blocks.js";
import { inCurrency, text } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";
import { table } from "../../ui/table.js";

/** So many of the longest names fit in one request. */
const NAMES_PER_CALL = 1_000;

/** @param {string} user_id */
export function walletSection(user_id) {
  const render = (/** @type {[string, number][]} */ balances) =>
    balances.length === 0
      ? empty("No balance in any currency.")
      : table(balances, ([currency]) => currency, [
          ["Balance", ([currency, balance]) => inCurrency(balance, currency), "numeric"],
          [
            "Change",
            ([currency]) => [
              change("Credit", user_id, currency),
              " ",
              change("Debit", user_id, currency),
            ],
            "buttons",
          ],
        ]);
  return section(
    "Wallet",
    live(() => balancesOf(user_id), render, SELDOM),
    actionBar(change("Credit", user_id)),
  );
}

/** @param {string} user_id */
async function balancesOf(user_id) {
  const [all, balances] = [await read("ListCurrencies"), /** @type {[string, number][]} */ ([])];
  for (let first = 0; first < all.length; first += NAMES_PER_CALL) {
    const currencies = all.slice(first, first + NAMES_PER_CALL);
    balances.push(...Object.entries(await read("GetBalances", { user_id, currencies })));
  }
  return balances.filter(([, balance]) => balance !== 0);
}

/**
 * @param {"Credit" | "Debit"} method
 * @param {string} user_id
 * @param {string} [currency] Without it, the dialog asks for one.
 */
function change(method, user_id, currency) {
  const isChosen = currency !== undefined;
  return action(method, {
    label: isChosen ? method : "Credit any currency",
    verb: method,
    title: [`${method} `, text(user_id), isChosen && [" in ", text(currency)]],
    style: isChosen ? "small" : undefined,
    fixed: isChosen ? { user_id, currency } : { user_id },
    required: ["reason"],
    hints: {
      amount: "A whole number, in the currency's smallest unit.",
      reason: "The ledger keeps it, with the name of your token.",
    },
    preview: isChosen ? undefined : warnIfNew,
    done: (_, params) => [
      inCurrency(Number(params.amount), String(params.currency)),
      ` ${method.toLowerCase()}ed.`,
    ],
    now: (balance, params) => [
      "The balance is now ",
      inCurrency(balance, String(params.currency)),
      ".",
    ],
  });
}

/**
 * A mistyped currency would be made, and the user could not spend it.
 * @param {Params} params
 */
async function warnIfNew({ currency }) {
  const known = typeof currency === "string" && (await readIfAllowed("ListCurrencies"));
  return (
    known &&
    !known.includes(currency) &&
    notice("warning", "Nobody has had this currency yet. Check its spelling.")
  );
}
