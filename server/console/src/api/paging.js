// Reads lists whose pages can be short or empty, or of which only some rows are wanted.

/**
 * `behindBecause` is there if the newest rows may be missing.
 * @template Row
 * @typedef {{rows: Row[], next: string | null, behindBecause?: string}} Rows
 */

/**
 * @template Row
 * @typedef {(cursor: string | undefined, count: number) => Promise<Rows<Row>>} Source
 */

export const PAGE_ROWS = 50;

/** A view makes at most this many calls to fill a page, and then offers to search on. */
const MOST_CALLS = 20;

/**
 * Reads until it has `wanted` rows or more.
 * @template Row
 * @param {Source<Row>} source
 * @param {string | undefined} cursor
 * @returns {Promise<Rows<Row>>}
 */
export async function gather(source, cursor, wanted = PAGE_ROWS) {
  const first = await source(cursor, wanted);
  let { rows, next } = first;
  for (let calls = 1; calls < MOST_CALLS && next !== null && rows.length < wanted; calls++) {
    const page = await source(next, wanted);
    [rows, next] = [rows.concat(page.rows), page.next];
  }
  return { ...first, rows, next };
}
