// Asks for a token.

import { token } from "../api/http.js";
import { notice } from "../ui/blocks.js";
import { h } from "../ui/dom.js";

export const brand = () =>
  h("div", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "ranknode");

/**
 * @param {string | false} cause Why the last token is no good.
 * @param {() => Promise<void>} start
 */
export function signInView(cause, start) {
  const input = h("input", {
    id: "token",
    type: "password",
    required: true,
    // Anything else could not be sent in a header.
    pattern: String.raw`\s*[^\s\p{C}]{1,1024}\s*`,
    title: "A token is one word. Copy it again, with nothing before or after it.",
    autocomplete: "current-password",
  });
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    token.set(input.value.trim());
    await start();
  };
  const hint = h(
    "small",
    {},
    "Whoever runs the node can give you one. It is kept until this tab closes.",
  );
  const form = h(
    "form",
    { class: "card", onsubmit },
    h("h1", {}, "Sign in"),
    cause && h("div", { role: "alert" }, notice("bad", cause)),
    h("div", { class: "field" }, h("label", { for: "token" }, "Token"), input, hint),
    h("button", { class: "primary" }, "Sign in"),
  );
  return h("main", { class: "alone" }, brand(), form);
}
