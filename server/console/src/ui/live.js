// A part of a view that loads its own data, and again while it is on the page.

/** @import { Content } from "./dom.js" */
import { CONFLICT, CallError, UNAUTHORIZED, UNAVAILABLE } from "../api/http.js";
import { session } from "../api/session.js";
import { h, update } from "./dom.js";
import { causeOf, prose } from "./format.js";

export const EVERY_SECOND = 1_000;
export const OFTEN = 2_000;
export const SELDOM = 10_000;
export const NEVER = Infinity;

/**
 * Shows what `render` makes of what `load` gives. It loads again after `intervalMs` and after any write, but not
 * while the tab is hidden. Such parts cannot be nested.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Content} render
 */
export function live(load, render, intervalMs = OFTEN, isOftenEmpty = false) {
  const part = h(
    "div",
    { class: "live", "aria-busy": "true" },
    !isOftenEmpty && h("p", { class: "state" }, "Loading…"),
  );
  const keepFresh = async () => {
    /** @type {{data: Data} | undefined} */
    let last;
    do {
      const turn = nextTurn();
      try {
        last = { data: await load() };
        update(part, render(last.data));
      } catch (error) {
        // What was shown before an outage is still of use. After a refusal it would mislead.
        if (!(error instanceof CallError && error.errorcode >= UNAVAILABLE)) last = undefined;
        update(part, [failure(error, last !== undefined, turn.start), last && render(last.data)]);
      }
      part.removeAttribute("aria-busy");
      await turn.after(intervalMs);
    } while (part.isConnected);
  };
  void keepFresh();
  return part;
}

/** A write during a load starts the next turn too, since that load may have missed it. */
function nextTurn() {
  const { promise, resolve } = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  const [listening, start] = [new AbortController(), () => resolve()];
  session.addEventListener("write", start, listening);
  addEventListener("hashchange", start, listening);
  const after = async (/** @type {number} */ intervalMs) => {
    if (intervalMs !== NEVER) setTimeout(start, intervalMs);
    await promise;
    listening.abort();
    if (document.hidden)
      await new Promise((shown) => addEventListener("visibilitychange", shown, { once: true }));
  };
  return { start, after };
}

/**
 * @param {unknown} error
 * @param {boolean} isStale
 * @param {() => void} retry
 */
function failure(error, isStale, retry) {
  if (error instanceof CallError && [CONFLICT, UNAUTHORIZED].includes(error.errorcode)) {
    // The node has no ledger, or the token falls short. A retry mends neither.
    return h("p", { class: "state refused" }, prose(`Not shown: ${error.message}.`));
  }
  return h(
    "div",
    { class: "notice bad", role: "alert", "data-key": "failure" },
    h(
      "p",
      {},
      h("strong", {}, isStale ? "This is out of date: " : "This could not be loaded: "),
      prose(causeOf(error)),
    ),
    h("button", { type: "button", onclick: retry }, "Try again"),
  );
}
