// Says what an action has done, on whichever view is shown by then.

/** @import { Content } from "./dom.js" */
import { h } from "./dom.js";

const SHOWN_MS = 8_000;

const passing = h("div", { role: "status" });

/** It is always on the page, since a screen reader announces only the changes of such an element. */
export const toasts = h("div", { class: "toasts" }, passing);

/**
 * Shows a message for a few seconds, or until the next.
 * @param {Content} message
 */
export function toast(message) {
  const shown = h("p", {}, message);
  passing.replaceChildren(shown);
  setTimeout(() => shown.remove(), SHOWN_MS);
}

/**
 * Shows a message that must not be missed, until it is dismissed.
 * @param {Content} message
 */
export function lastingToast(message) {
  const dismiss = h("button", { type: "button", onclick: () => shown.remove() }, "Dismiss");
  /** @type {HTMLElement} */
  const shown = h("div", { class: "notice bad", role: "alert" }, h("p", {}, message), dismiss);
  passing.replaceChildren();
  toasts.append(shown);
}
