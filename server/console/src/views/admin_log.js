// Who made which admin write or refund.

/** @import { AdminCall } from "ranknode" */
/** @import { Source } from "../api/paging.js" */
/** @import { Query } from "./routes.js" */
import { OUTCOME_UNKNOWN } from "../api/http.js";
import { read, session } from "../api/session.js";
import { parametersOf } from "../forms/fields.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/blocks.js";
import { json, money, text, time } from "../ui/format.js";
import { choicesOf } from "../ui/search.js";
import { table } from "../ui/table.js";
import { MONEY_PARAMETERS } from "./envelopes/list.js";
import { TIME_FILTERS, logView } from "./log.js";

/** The node filters this log only by time, so any other search reads its largest pages. */
const SEARCHED_ROWS = 1_000;

/** The log has these beside the admin writes. */
const OTHER_METHODS = ["RefundHold", "SetPlayer"];

/** @param {AdminCall} call */
function outcomeOf({ errorcode, unfinished }) {
  if (errorcode === 0) return unfinished ? "part_done" : "done";
  return errorcode >= OUTCOME_UNKNOWN ? "unknown" : "refused";
}

/** @param {AdminCall} call */
function outcomeBadge(call) {
  return call.errorcode === 0
    ? badge(outcomeOf(call), call.unfinished ? "warning" : "good")
    : badge(`${outcomeOf(call)} (${call.errorcode})`, "bad");
}

/**
 * Each parameter and option after its name. A refused call can have any values, in any number.
 * @param {AdminCall} call
 */
function parameters({ func_name, params }) {
  const method = session.methods.find(({ name }) => name === func_name);
  const known = new Map(
    method && parametersOf(method).map(({ name, schema }) => [name, schema.title]),
  );
  const named = params.flatMap((value, index) => {
    const { name = "more", optional } = method?.params[index] ?? {};
    return optional && value instanceof Object
      ? Object.entries(value)
      : [/** @type {const} */ ([name, value])];
  });
  const show = (/** @type {string} */ name, /** @type {unknown} */ value) => {
    if (typeof value === "string")
      return known.get(name) === "Time" && Date.parse(value) ? time(value) : text(value);
    return func_name === "CreateEnvelope" &&
      MONEY_PARAMETERS.includes(name) &&
      Number.isSafeInteger(value) &&
      Number(value) >= 0
      ? money(Number(value))
      : json(value) || "null";
  };
  return h(
    "div",
    { class: "parameters" },
    named.map(([name, value]) => h("span", {}, h("small", {}, text(name)), " ", show(name, value))),
  );
}

/**
 * @param {Query} filters
 * @returns {Source<AdminCall>}
 */
function callSource({ caller, method, outcome, about, since, until }) {
  const matches = (/** @type {AdminCall} */ call) =>
    (!caller || [call.caller, call.address].includes(caller)) &&
    (!method || call.func_name === method) &&
    (!outcome || outcomeOf(call) === outcome) &&
    (!about ||
      JSON.stringify(call.params)
        .toLowerCase()
        .includes(JSON.stringify(about).slice(1, -1).toLowerCase()));
  return async (cursor, wanted) => {
    const count = caller || method || outcome || about ? SEARCHED_ROWS : wanted;
    const { calls, next } = await read("ListAdminCalls", { cursor, count, since, until });
    return { rows: calls.filter(matches), next };
  };
}

/** @param {Query} query */
export function adminLogView(query) {
  const logged = session.methods.filter(({ role, read_only }) => role === "admin" && !read_only);
  return logView("Admin log", query, {
    filters: [
      { name: "caller", label: "Token's name, or address" },
      {
        name: "method",
        label: "Method",
        choices: choicesOf([...logged.map(({ name }) => name), ...OTHER_METHODS].sort(), String),
      },
      { name: "about", label: "Parameters contain" },
      {
        name: "outcome",
        label: "Outcome",
        choices: choicesOf(["done", "part_done", "refused", "unknown"]),
      },
      ...TIME_FILTERS,
    ],
    sourceOf: callSource,
    render: (calls) =>
      table(calls, ({ at }) => at, [
        ["Time", ({ at }) => time(at)],
        ["Token", (call) => call.caller !== null && text(call.caller)],
        ["Address", ({ address }) => address],
        ["Method", ({ func_name }) => func_name],
        ["Parameters", parameters, "wide"],
        ["Outcome", outcomeBadge],
      ]),
    whenEmpty: "No admin write has been made yet.",
    file: "admin-log",
    fields: ["at", "caller", "address", "func_name", "params", "errorcode", "unfinished"],
  });
}
