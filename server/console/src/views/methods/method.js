// A form for any method, beside the same call as shell commands.

/** @import { Method, MethodInfo } from "ranknode" */
/** @import { Query } from "../routes.js" */
import { CallError } from "../../api/http.js";
import { may, read, session } from "../../api/session.js";
import { openDialog } from "../../forms/action.js";
import { fieldsOf, parametersOf } from "../../forms/fields.js";
import { actionBar, badge, empty, heading, notice, section } from "../../ui/blocks.js";
import { h, update } from "../../ui/dom.js";
import { causeOf, errorSentence, prose } from "../../ui/format.js";
import { curlCommand, netcatCommand } from "./commands.js";

/** @type {(content: string) => HTMLElement} */
const codeBlock = (content) => h("pre", { tabindex: 0 }, content);

/** @type {(value: unknown) => HTMLElement} */
const jsonBlock = (value) => codeBlock(JSON.stringify(value, null, 2));

/**
 * @param {Query} _query
 * @param {string} name
 */
export function methodView(_query, name) {
  const method = session.methods.find((known) => known.name === name);
  const title = heading([name, " ", method?.role && badge(method.role)], {
    within: ["Methods", "methods"],
  });
  if (!method || !may(name))
    return [title, empty(method ? "You may not call this method." : "There is no such method.")];
  return [
    title,
    h(
      "div",
      { class: "doc" },
      method.doc.split("\n\n").map((paragraph) => h("p", {}, prose(paragraph))),
    ),
    trial(method),
  ];
}

/** @param {MethodInfo} method */
function trial(method) {
  const [name, fields] = [/** @type {Method} */ (method.name), fieldsOf(method, {})];
  const [commands, reply] = [
    h("div", { class: "commands" }),
    h("div", { "aria-live": "polite" }, empty("Nothing has been sent yet.")),
  ];
  const showCommands = () => {
    try {
      const params = fields.read();
      update(commands, [
        [h("h3", {}, "curl"), codeBlock(curlCommand(method, params))],
        [h("h3", {}, "nc"), codeBlock(netcatCommand(method, params))],
      ]);
    } catch (error) {
      update(commands, notice("warning", causeOf(error)));
    }
  };
  const failed = (/** @type {unknown} */ error) => {
    const code = error instanceof CallError && h("small", {}, `errorcode ${error.errorcode}`);
    update(reply, notice("bad", errorSentence(error), code));
  };
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const params = fields.read();
    if (!method.read_only) {
      const done = (/** @type {unknown} */ value) => {
        update(reply, jsonBlock(value));
        return `${name} has answered.`;
      };
      const preview = () => jsonBlock(params);
      const explanation = "This is a real write, which may be impossible to undo.";
      // Every parameter is fixed, so that the dialog asks for none.
      const fixed = {
        ...Object.fromEntries(parametersOf(method).map((parameter) => [parameter.name, undefined])),
        ...params,
      };
      update(reply, empty("This call has no reply yet."));
      return openDialog(name, {
        label: "Write",
        title: `Call ${name}?`,
        explanation,
        fixed,
        preview,
        done,
        failed,
        isVerbatim: true,
      });
    }
    update(reply, empty("Waiting…"));
    try {
      update(reply, jsonBlock(await read(name, params)));
    } catch (error) {
      failed(error);
    }
  };
  const form = h(
    "form",
    { class: "stack", onsubmit, oninput: showCommands },
    fields.element,
    actionBar(h("button", { class: "primary" }, "Send")),
  );
  showCommands();
  return h(
    "div",
    { class: "columns top" },
    section("Call", form),
    h("div", { class: "stack" }, section("Reply", reply), section("From a shell", commands)),
  );
}
