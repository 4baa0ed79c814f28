// What the ledger and the admin log share: filters, following, older pages and a download.

/** @import { Rows, Source } from "../api/paging.js" */
/** @import { Content } from "../ui/dom.js" */
/** @import { Filter } from "../ui/search.js" */
/** @import { Query } from "./routes.js" */
import { gather } from "../api/paging.js";
import { addressWith, go } from "../ui/address.js";
import { badge, card, empty, heading, notice } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { downloadButton } from "../ui/download.js";
import { prose } from "../ui/format.js";
import { NEVER, OFTEN, live } from "../ui/live.js";
import { addressWithFilters, filterForm, typedFilters } from "../ui/search.js";
import { cursorPager } from "../ui/table.js";

/** @type {Filter[]} */
export const TIME_FILTERS = [
  { name: "since", label: "From", isTime: true },
  { name: "until", label: "Before", isTime: true },
];

/**
 * In its presence, no list may say that there is nothing.
 * @param {string | undefined} cause
 */
export const behindNotice = (cause) =>
  cause && notice("warning", ["The latest events may be missing here: ", prose(cause), "."]);

/**
 * @template {object} Row
 * @typedef {object} Log
 * @property {Filter[]} filters
 * @property {(filters: Query) => Source<Row>} sourceOf Newest first.
 * @property {(rows: Row[]) => Content} render
 * @property {string} whenEmpty
 * @property {string} file
 * @property {(keyof Row & string)[]} fields The file's columns.
 */

/**
 * @template {object} Row
 * @param {string} title
 * @param {Query} query
 * @param {Log<Row>} log
 */
export function logView(title, query, { filters, sourceOf, render, whenEmpty, file, fields }) {
  const isFollowing = !query.cursor && !query.paused;
  const changes = isFollowing ? { paused: "yes" } : { paused: null, cursor: null };
  const toggle = h(
    "a",
    { id: "follow", class: "button", href: addressWith(changes) },
    isFollowing ? "Pause" : "Follow",
  );
  const isNarrowed = query.cursor || filters.some(({ name }) => query[name]);
  const renderPage = (/** @type {Rows<Row>} */ { rows, next, behindBecause }) => {
    const none =
      next !== null
        ? "Nothing matches so far. Next searches further back."
        : isNarrowed
          ? "Nothing matches."
          : whenEmpty;
    const list = rows.length > 0 ? render(rows) : !behindBecause && empty(none);
    return [behindNotice(behindBecause), list, cursorPager(next)];
  };
  const form = filterForm(filters);
  // The file has what the fields say, so the list is then brought in line with them.
  let typed = query;
  const download = downloadButton(
    file,
    () => (form.reportValidity() ? sourceOf((typed = typedFilters(form, filters))) : undefined),
    fields,
    () => filters.some(({ name }) => typed[name] !== query[name]) && go(addressWithFilters(typed)),
  );
  const following = isFollowing && badge("following", "good");
  for (const offer of [following, toggle, download, form])
    if (offer) offer.classList.add("needs-rows");
  return [
    heading([title, " ", following], { actions: [toggle, download] }),
    form,
    card(
      live(() => gather(sourceOf(query), query.cursor), renderPage, isFollowing ? OFTEN : NEVER),
    ),
  ];
}
