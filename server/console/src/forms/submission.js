// Makes a dialog's write, and tells what came of it: what it changed, that it changed nothing and why, or that
// nobody knows yet.

/** @import { Method, Params, Reply } from "ranknode" */
/** @import { Tone } from "../ui/blocks.js" */
/** @import { Content } from "../ui/dom.js" */
/** @import { Write } from "./action.js" */
/** @import { Fields } from "./fields.js" */
import { CallError } from "../api/http.js";
import { isUnsettled, write } from "../api/session.js";
import { go } from "../ui/address.js";
import { notice } from "../ui/blocks.js";
import { update } from "../ui/dom.js";
import { causeOf, prose, sentenceCase } from "../ui/format.js";
import { lastingToast, toast } from "../ui/toast.js";
import { plainCause } from "./wording.js";

const ALREADY_DONE =
  "Nothing was written now, because an earlier attempt at this, whose reply was lost, had succeeded.";

const SAFE_TO_RETRY =
  ". It may or may not have happened. Trying again unchanged is safe: it will happen only once.";

/**
 * Returns what confirming the dialog does: one write at a time, which closes it or leaves it saying why not.
 * @template {Method} M
 * @param {M} method
 * @param {Write<M>} settings
 * @param {{dialog: HTMLDialogElement} & Record<"outcome" | "confirm" | "cancel", HTMLElement>} elements
 * @param {Fields} fields
 */
export function submission(method, settings, { dialog, outcome, confirm, cancel }, fields) {
  /** @type {Set<string>} */
  const triedHere = new Set();
  let hasDonePart = false;
  // Going to another view takes a dialog off the page without closing it.
  const isShown = () => dialog.open && dialog.isConnected;

  /** @type {(tone: Tone, message: Content, nextVerb?: string) => void} */
  const stay = (tone, message, nextVerb = settings.verb ?? settings.label) => {
    [confirm.ariaDisabled, confirm.textContent] = [null, nextVerb];
    if (isShown()) update(outcome, notice(tone, message));
    else lastingToast(["“", dialog.querySelector("h2")?.textContent, "” ", message]);
  };

  const perform = async (/** @type {Params} */ params) => {
    const isRetry = isUnsettled(method, params);
    if (fields.isUntouched() && !isRetry) throw new Error("no field has been edited");
    await settings.check?.(params, isRetry);
    for (;;) {
      const { value, wasReplayed } = await write(method, params, !settings.isVerbatim);
      const reply = /** @type {Reply<M>} */ (value);
      if (!settings.isUnfinished?.(reply)) return { reply, wasReplayed };
      hasDonePart = true;
    }
  };

  /** @type {(error: unknown, params: Params) => void} */
  const fail = (error, params) => {
    settings.failed?.(error);
    const cause = (settings.isVerbatim ? causeOf : plainCause)(error).replace(/\.$/, "");
    if (hasDonePart) stay("bad", ["Only a part is done: ", prose(cause), "."], "Go on");
    else if (isUnsettled(method, params) && !(error instanceof CallError))
      stay("bad", ["The earlier attempt may or may not have happened, and ", prose(cause), "."]);
    else if (isUnsettled(method, params))
      stay("bad", [prose(sentenceCase(cause)), SAFE_TO_RETRY], "Try again");
    else stay("bad", ["Nothing was changed: ", prose(cause), "."]);
  };

  return async () => {
    if (confirm.ariaDisabled) return;
    const params = fields.read();
    // A button that is really disabled would drop the keyboard's focus.
    [confirm.ariaDisabled, confirm.textContent, cancel.textContent] = ["true", "Working…", "Close"];
    update(outcome, null);
    const isFirstHere = !triedHere.has(JSON.stringify(params));
    triedHere.add(JSON.stringify(params));
    const result = await perform(params).catch((error) => fail(error, params));
    if (!result) return;
    const { reply, wasReplayed } = result;
    // The earlier write may have been undone since, so only the user knows whether another is meant.
    if (wasReplayed && isFirstHere) return stay("warning", ALREADY_DONE, "Do it again");
    const state = wasReplayed
      ? "The earlier attempt had done that."
      : settings.now?.(reply, params);
    toast([settings.done(reply, params), state && [" ", state]]);
    if (settings.next && isShown()) go(settings.next(reply));
    dialog.close();
  };
}
