// The node's clock, by which sales open and periods end. The browser's own may be wrong by any amount.

/** The node's time, less the page's steady clock. */
let offsetMs = Date.now() - performance.now();

const now = () => offsetMs + performance.now();

/** @param {string} instant */
export const hasPassed = (instant) => Date.parse(instant) <= now();

/**
 * The header has whole seconds, so the clock is moved only as far as it is known to be wrong.
 * @param {Response} response
 */
export function setClockBy(response) {
  const earliest = Date.parse(response.headers.get("Date") ?? "");
  if (!Number.isNaN(earliest))
    offsetMs = Math.min(Math.max(now(), earliest), earliest + 1_000) - performance.now();
}
