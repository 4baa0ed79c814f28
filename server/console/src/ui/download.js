// Saves all the rows of a list as a CSV file.

/** @import { Source } from "../api/paging.js" */
import { h } from "./dom.js";
import { causeOf, counted } from "./format.js";
import { lastingToast, toast } from "./toast.js";

/** The file is made in the browser's memory. */
const MOST_ROWS = 100_000;

const CALL_ROWS = 1_000;

let isBusy = false;

/**
 * @template {object} Row
 * @param {string} name The file's, without its extension.
 * @param {() => Source<Row> | undefined} sourceNow It gives none if there is to be no download.
 * @param {(keyof Row & string)[]} fields
 * @param {() => void} [afterwards]
 */
export function downloadButton(name, sourceNow, fields, afterwards) {
  const onclick = async (/** @type {Event} */ event) => {
    const [button, source] = [/** @type {Element} */ (event.currentTarget), sourceNow()];
    if (isBusy || !source) return;
    isBusy = true;
    try {
      /** @type {string[]} */
      const lines = [];
      let cursor, behindBecause;
      do {
        toast(`Reading… ${counted(lines.length, "row")} so far.`);
        const page = await source(cursor, Math.min(CALL_ROWS, MOST_ROWS - lines.length));
        if (!button.isConnected) throw new Error("you left the view");
        behindBecause ??= page.behindBecause;
        lines.push(...page.rows.map((row) => lineOf(fields.map((field) => row[field]))));
        cursor = page.next ?? undefined;
      } while (cursor && lines.length < MOST_ROWS);
      const saved = counted(lines.length, "row");
      // A file outlives any message, so its own name says that it is cut.
      const mark = cursor ? `-only-${lines.length}-rows` : behindBecause ? "-maybe-incomplete" : "";
      save(`${name}${mark}.csv`, [lineOf(fields), ...lines]);
      if (cursor)
        lastingToast(`The file is incomplete: it has only the first ${saved} of the list.`);
      else if (behindBecause)
        lastingToast(`The file may lack the latest events: ${behindBecause}.`);
      else toast(`Saved ${saved}.`);
      afterwards?.();
    } catch (error) {
      lastingToast(`Nothing was saved: ${causeOf(error)}.`);
    } finally {
      isBusy = false;
    }
  };
  return h("button", { type: "button", onclick }, "Download CSV");
}

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe in front, as in the CLI's files.
 * @param {unknown[]} values
 */
function lineOf(values) {
  const cells = values.map((value) => {
    if (value == null || typeof value === "number") return value ?? "";
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return `"${text.replace(/^\s*[=+\-@]|^['\t\r]/, "'$&").replaceAll('"', '""')}"`;
  });
  return `${cells.join(",")}\r\n`;
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
function save(name, lines) {
  // Without the byte order mark, Excel reads the file in the system's old encoding.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
