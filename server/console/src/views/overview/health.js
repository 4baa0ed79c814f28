// How Redis, the ledger and the node are doing, and what to do about one that is not well.

/** @import { Status } from "ranknode" */
/** @import { Tone } from "../../ui/blocks.js" */
/** @import { Content } from "../../ui/dom.js" */
import { CallError, OUTCOME_UNKNOWN } from "../../api/http.js";
import { may, read } from "../../api/session.js";
import { addressOf } from "../../ui/address.js";
import { badge, facts, notice } from "../../ui/blocks.js";
import { h } from "../../ui/dom.js";
import { counted, number, prose, sentenceCase, text } from "../../ui/format.js";
import { SELDOM, live } from "../../ui/live.js";

/** @typedef {[state: string, tone: Tone, advice?: string]} Verdict */

/** A ledger that keeps up drains so many events in well under a second. */
const BACKLOG_WORTH_A_WARNING = 10_000;

/** So many calls fill several batches. */
const QUEUE_WORTH_A_WARNING = 5_000;

const SEE_ALERT = "The alert above says more.";

/** @type {(status: Status, kind: string) => boolean} */
const hasAlert = ({ alerts }, kind) => alerts.some((alert) => alert.kind === kind);

export function health() {
  const load = () =>
    read("Status").catch((error) => {
      if (error instanceof CallError && error.errorcode === OUTCOME_UNKNOWN) return null;
      throw error;
    });
  return live(load, (status) => (status ? cards(status) : healthCard("Node", NODE_AWAY, {})));
}

/** What the other views say of the alerts. A failure to ask is left to their own parts to show. */
export function alertsBanner() {
  const overview = h("a", { class: "button", href: addressOf([]) }, "See the overview");
  const render = (/** @type {Status | null} */ status) => {
    const kinds = status?.alerts.map(({ kind }) => kind.replaceAll("_", " ")) ?? [];
    const message = `This node has ${counted(kinds.length, "alert")}: ${kinds.join(", ")}.`;
    return kinds.length > 0 && notice("warning", message, overview);
  };
  return may("Status") && live(() => read("Status").catch(() => null), render, SELDOM, true);
}

/** @type {Verdict} */
const NODE_AWAY = [
  "unreachable",
  "bad",
  "Check your connection, and that the node is running. Its log says why it stopped. Other nodes go on serving.",
];

/** @param {Status} status */
function cards(status) {
  const { store, ledger_backlog: backlog } = status;
  const redis = {
    Address: text(store.url),
    Namespace: store.namespace,
    Partitions:
      store.partitions > 1 && `${store.reachable_partitions} of ${store.partitions} answer`,
    Format: store.format,
  };
  return [
    status.alerts.map(({ message }) =>
      h("div", { role: "alert" }, notice("bad", prose(`${sentenceCase(message)}.`))),
    ),
    h(
      "div",
      { class: "columns", "data-key": "cards" },
      healthCard("Redis", redisVerdict(status), redis),
      healthCard("Ledger", ledgerVerdict(status), {
        Waiting: backlog !== null && counted(backlog, "event"),
      }),
      healthCard("Node", nodeVerdict(status), {
        Version: status.version,
        "Queued calls": number(status.queue_depth),
      }),
    ),
  ];
}

/** @type {(title: string, verdict: Verdict, details: Record<string, Content>) => HTMLElement} */
const healthCard = (title, [state, tone, advice], details) =>
  h(
    "section",
    { class: "card health", "aria-label": title },
    h("div", { class: "card-head" }, h("h2", {}, title), badge(state, tone)),
    advice && h("p", {}, prose(advice)),
    facts(details),
  );

/** @type {(status: Status) => Verdict} */
function redisVerdict(status) {
  const { store } = status;
  if (store.reachable_partitions === 0) {
    return [
      "down",
      "bad",
      "Every call fails. Bring Redis back, and the node reconnects by itself. Its log has the cause.",
    ];
  } else if (store.reachable_partitions < store.partitions) {
    return [
      "partly_down",
      "bad",
      "Calls to some ids fail. Bring the missing master back, or promote its replica.",
    ];
  } else if (hasAlert(status, "writes_refused")) {
    return ["refuses_writes", "bad", SEE_ALERT];
  } else if (hasAlert(status, "writes_paused")) {
    return ["paused", "warning", SEE_ALERT];
  } else if (hasAlert(status, "no_replica")) {
    return ["no_replica", "warning", SEE_ALERT];
  } else if (hasAlert(status, "redis_went_back")) {
    return ["lost_writes", "warning", SEE_ALERT];
  }
  return ["up", "good"];
}

/** @type {(status: Status) => Verdict} */
function ledgerVerdict(status) {
  const { ledger_reachable: isReachable, ledger_backlog: backlog } = status;
  if (isReachable === null) {
    const effect =
      backlog === null ? "Money and stock are not recorded." : "This node moves no money or stock.";
    return ["none", "warning", `${effect} Start this node with \`--ledger URL\`.`];
  } else if (!isReachable || hasAlert(status, "ledger_away")) {
    return [
      "down",
      "bad",
      "No sale, grab or prize can be recorded. Scores and reads go on. Bring the SQL server back.",
    ];
  } else if (hasAlert(status, "healing") || hasAlert(status, "ledger_went_back")) {
    return ["disagrees_with_Redis", "bad", SEE_ALERT];
  } else if ((backlog ?? 0) > BACKLOG_WORTH_A_WARNING) {
    return [
      "behind",
      "warning",
      "Events come faster than SQL takes them. If that lasts, check the SQL server's load.",
    ];
  }
  return ["up", "good"];
}

/** @type {(status: Status) => Verdict} */
function nodeVerdict(status) {
  if (hasAlert(status, "other_store_in_consul")) return ["not_in_Consul", "bad", SEE_ALERT];
  return status.queue_depth > QUEUE_WORTH_A_WARNING
    ? [
        "overloaded",
        "warning",
        "Calls wait for Redis. Check its processor, and give the busiest caller's token a `rate`.",
      ]
    : ["up", "good"];
}
