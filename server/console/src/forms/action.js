// A write, as a button that opens a dialog. Nothing is written until the dialog is confirmed.

/** @import { Method, Params, Reply } from "ranknode" */
/** @import { Content } from "../ui/dom.js" */
/** @import { Check } from "./checks.js" */
/** @import { FieldSettings } from "./fields.js" */
import { may, session } from "../api/session.js";
import { notice } from "../ui/blocks.js";
import { h, update } from "../ui/dom.js";
import { fieldsOf } from "./fields.js";
import { submission } from "./submission.js";
import { labelOf, plainSentence } from "./wording.js";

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
 * @property {(reply: Reply<M>, params: Params) => Content} done Says what the write has changed. A write that
 *   would change nothing is refused, so this is not called for one.
 * @property {(reply: Reply<M>, params: Params) => Content} [now] Says how things then stand. It is left out if
 *   the reply is that of an earlier attempt, and so out of date.
 * @property {(reply: Reply<M>) => string} [next] The address to go to afterwards.
 * @property {(error: unknown) => void} [failed]
 * @property {boolean} [isVerbatim] Makes the call as a program would, and gives a refusal in the API's words.
 */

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
  const fields = fieldsOf(info, { labelOf, ...settings });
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
  const submit = submission(method, settings, { dialog, outcome, confirm, cancel }, fields);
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
      content = notice("warning", plainSentence(error));
    }
    if (turn === newest) update(place, content);
  };
  form.addEventListener("input", () => {
    clearTimeout(newest);
    newest = setTimeout(() => void show(), PREVIEW_DELAY_MS);
  });
  void show();
}
