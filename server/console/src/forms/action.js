// A write, as a button that opens a dialog. Nothing is written until the dialog is confirmed.

/** @import { Method, Params, Reply } from "ranknode" */
/** @import { Tone } from "../ui/blocks.js" */
/** @import { Content } from "../ui/dom.js" */
/** @import { Check } from "./checks.js" */
/** @import { FieldSettings } from "./fields.js" */
import { CallError, OUTCOME_UNKNOWN } from "../api/http.js";
import { isUnsettled, may, session, write } from "../api/session.js";
import { notice } from "../ui/blocks.js";
import { h, update } from "../ui/dom.js";
import { errorSentence, words } from "../ui/format.js";
import { toast } from "../ui/toast.js";
import { fieldsOf } from "./fields.js";

/**
 * @template {Method} M
 * @typedef {object} Write
 * @property {string} label Of the button that opens the dialog, and of the one that confirms it.
 * @property {string} [verb] Another label for the one that confirms.
 * @property {Content} title
 * @property {Content} [explanation]
 * @property {boolean} [isIrreversible]
 * @property {"primary" | "small"} [style]
 * @property {(params: Params) => Content | Promise<Content>} [preview] Shows what the form would do, as it is typed.
 * @property {Check} [check]
 * @property {(reply: Reply<M>) => boolean} [isUnfinished] Whether the same call must be made again.
 * @property {(reply: Reply<M>, params: Params) => Content} done Returns what to tell the user.
 */

/** @type {Record<string, string>} */
const LABELS = {
  keep: "Past periods kept",
  lv: "Level",
  timezone: "Time zone",
  ttl_seconds: "Seconds from now",
};

const ALREADY_DONE =
  "Nothing was written now, because an earlier attempt at this, whose reply was lost, had succeeded.";

const SAFE_TO_RETRY =
  " It may or may not have happened. Trying again unchanged is safe: it will happen only once.";

/** How long typing must pause before a preview is loaded. */
const PREVIEW_DELAY_MS = 200;

/**
 * Returns nothing if the caller may not call the method.
 * @template {Method} M
 * @param {M} method
 * @param {Write<M> & FieldSettings} settings
 */
export function action(method, settings) {
  const { label, style, isIrreversible } = settings;
  const attributes = {
    type: "button",
    class: `${style ?? ""} ${isIrreversible ? "danger" : ""}`,
    "data-key": label,
  };
  return (
    may(method) &&
    h("button", { ...attributes, onclick: () => openDialog(method, settings) }, label)
  );
}

/**
 * @template {Method} M
 * @param {M} method
 * @param {Write<M> & FieldSettings} settings
 */
export function openDialog(method, settings) {
  const { label, verb = label, title, explanation, isIrreversible } = settings;
  const info = session.methods.find(({ name }) => name === method);
  if (!info) throw new Error(`the node has no method ${method}`);
  const fields = fieldsOf(info, { labelOf: (name) => LABELS[name] ?? words(name), ...settings });
  const [previewed, outcome] = [h("div", { class: "preview" }), h("div", { role: "alert" })];
  const confirm = h("button", { class: isIrreversible ? "primary danger" : "primary" }, verb);
  const autofocus = isIrreversible && fields.element.childElementCount === 0;
  const cancel = h(
    "button",
    { type: "button", autofocus, onclick: () => dialog.close() },
    "Cancel",
  );

  const body = [
    explanation && h("p", {}, explanation),
    isIrreversible && h("p", { class: "warning" }, "This cannot be undone."),
  ];
  const form = h(
    "form",
    {},
    h("h2", { id: "dialog-title" }, title),
    h("div", { class: "dialog-body" }, body, fields.element),
    h("footer", {}, previewed, outcome, h("div", { class: "actions" }, cancel, confirm)),
  );
  const style = fields.element.childElementCount > 4 && "large";
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: style, "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    form,
  );
  const submit = submission(method, settings, { dialog, outcome, confirm, cancel }, fields.read);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void submit();
  });
  const { preview } = settings;
  if (preview) keepPreviewed(form, previewed, () => preview(fields.read()));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Returns what confirming the dialog does: one write at a time, which closes it or leaves it saying why not.
 * @template {Method} M
 * @param {M} method
 * @param {Write<M>} settings
 * @param {{dialog: HTMLDialogElement} & Record<"outcome" | "confirm" | "cancel", HTMLElement>} elements
 * @param {() => Params} readParams
 */
function submission(method, settings, { dialog, outcome, confirm, cancel }, readParams) {
  /** @type {Set<string>} */
  const triedHere = new Set();
  /** @type {(tone: Tone, message: Content, nextVerb?: string) => void} */
  const stay = (tone, message, nextVerb = settings.verb ?? settings.label) => {
    [confirm.ariaDisabled, confirm.textContent] = [null, nextVerb];
    if (dialog.open) update(outcome, notice(tone, message));
    else toast(message);
  };
  return async () => {
    if (confirm.ariaDisabled) return;
    // A button that is really disabled would drop the keyboard's focus.
    [confirm.ariaDisabled, confirm.textContent, cancel.textContent] = ["true", "Working…", "Close"];
    update(outcome, null);
    try {
      const params = readParams();
      const isFirstHere = !triedHere.has(JSON.stringify(params));
      triedHere.add(JSON.stringify(params));
      const { reply, wasReplayed } = await perform(method, params, settings);
      // The earlier write may have been undone since, so only the user knows whether another is meant.
      if (wasReplayed && isFirstHere) return stay("warning", ALREADY_DONE, "Do it again");
      toast(settings.done(reply, params));
      dialog.close();
    } catch (error) {
      const cause = [errorSentence(error), "."];
      if (error instanceof CallError && error.errorcode >= OUTCOME_UNKNOWN)
        stay("bad", [cause, SAFE_TO_RETRY], "Try again");
      else stay("bad", cause);
    }
  };
}

/**
 * @template {Method} M
 * @param {M} method
 * @param {Params} params
 * @param {Write<M>} settings
 */
async function perform(method, params, { check, isUnfinished }) {
  await check?.(params, isUnsettled(method, params));
  for (;;) {
    const { value, wasReplayed } = await write(method, params);
    const reply = /** @type {Reply<M>} */ (value);
    if (!isUnfinished?.(reply)) return { reply, wasReplayed };
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} place
 * @param {() => Content | Promise<Content>} preview
 */
function keepPreviewed(form, place, preview) {
  let newest = 0;
  const show = async () => {
    const turn = newest;
    let content;
    try {
      content = await preview();
    } catch (error) {
      content = notice("warning", errorSentence(error));
    }
    if (turn === newest) update(place, content);
  };
  form.addEventListener("input", () => {
    clearTimeout(newest);
    newest = setTimeout(() => void show(), PREVIEW_DELAY_MS);
  });
  void show();
}
