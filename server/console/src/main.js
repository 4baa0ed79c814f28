// Signs in, and shows the view that the address names.

/** @import { Content } from "./ui/dom.js" */
import { CallError, token } from "./api/http.js";
import { loadSession, session } from "./api/session.js";
import { notice } from "./ui/blocks.js";
import { currentAddress } from "./ui/address.js";
import { h } from "./ui/dom.js";
import { causeOf } from "./ui/format.js";
import { toasts } from "./ui/toast.js";
import { navigation } from "./views/navigation.js";
import { alertsBanner } from "./views/overview/health.js";
import { sectionAt, viewAt } from "./views/routes.js";
import { signInView } from "./views/sign_in.js";

/** The path of the view that is shown, or `undefined` while nobody is signed in. */
let shownPath = /** @type {string | undefined} */ (undefined);

async function start() {
  try {
    await loadSession();
    shownPath = JSON.stringify(currentAddress().path);
    showView();
  } catch (error) {
    if (error instanceof CallError && error.needsToken) {
      return askForToken(token.get() !== null && "This node does not know that token.");
    }
    const retry = h("button", { type: "button", onclick: start }, "Try again");
    const signOut = h("button", { type: "button", onclick: () => askForToken(false) }, "Sign out");
    refuseToStart(causeOf(error), [retry, token.get() !== null && signOut]);
  }
}

/** @type {(cause: string, remedy?: Content) => void} */
const refuseToStart = (cause, remedy) =>
  document.body.replaceChildren(
    h("main", { class: "alone" }, notice("bad", `The console cannot start: ${cause}.`, remedy)),
  );

/** @param {string | false} cause */
function askForToken(cause) {
  shownPath = undefined;
  token.set(null);
  document.title = "Sign in · ranknode";
  document.body.replaceChildren(signInView(cause, start), toasts);
  document.querySelector("input")?.focus();
}

function showView() {
  if (shownPath === undefined) return;
  const [{ path, query }, focusedId] = [currentAddress(), document.activeElement?.id];
  const main = h("main", { tabindex: -1 }, path.length > 0 && alertsBanner(), viewAt(path, query));
  const skip = h(
    "button",
    { type: "button", class: "skip", onclick: () => main.focus() },
    "Skip to the content",
  );
  document.body.replaceChildren(
    skip,
    navigation(sectionAt(path), () => askForToken(false)),
    main,
    toasts,
  );
  document.title = [path.length > 1 && path.at(-1), sectionAt(path)?.label, "ranknode"]
    .filter(Boolean)
    .join(" · ");
  if (JSON.stringify(path) !== shownPath) {
    shownPath = JSON.stringify(path);
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  } else if (focusedId) {
    refocus(main, focusedId);
  }
}

/**
 * Gives the focus back to the filter or link that changed the address, once the new view has loaded it.
 * @param {HTMLElement} main
 * @param {string} id
 */
function refocus(main, id) {
  const focus = () => {
    const element = document.getElementById(id);
    if (!element) return;
    changes.disconnect();
    if (document.activeElement !== main) return;
    // A new page is read from its top, though the link that led to it is at its foot.
    const list = element.closest(".pager")?.closest(".card");
    element.focus({ preventScroll: Boolean(list) });
    list?.scrollIntoView();
  };
  const changes = new MutationObserver(focus);
  changes.observe(main, { childList: true, subtree: true });
  main.focus({ preventScroll: true });
  focus();
}

/**
 * The second click of a double click would land on whatever the first has brought up, such as a dialog's button.
 * @param {MouseEvent} event
 */
function ignoreRepeatedClick(event) {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/**
 * A key that is held down would likewise open a dialog and confirm it.
 * @param {KeyboardEvent} event
 */
function ignoreHeldEnter(event) {
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement))
    event.preventDefault();
}

addEventListener("click", ignoreRepeatedClick, { capture: true });
addEventListener("keydown", ignoreHeldEnter, { capture: true });
addEventListener("hashchange", showView);
session.addEventListener("withdrawal", () => {
  if (shownPath !== undefined) askForToken("The node no longer takes your token.");
});
// Without `rawJSON`, a 64-bit id would be rounded to another user's.
if ("rawJSON" in JSON && "withResolvers" in Promise && "groupBy" in Map) await start();
else refuseToStart("this browser is too old, so update it or use Chrome");
