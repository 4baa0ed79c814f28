// Sends one call to the node's HTTP API.

/** @import { Params } from "ranknode" */
import { setClockBy } from "./clock.js";
import { parseJson } from "./json.js";

/** A node answers within 8 s, and an erasure works for about one. */
const PATIENCE_MS = 20_000;

/** A person may take a long time to try again. */
const REQUEST_TTL_SECONDS = 86_400;

export const CONFLICT = 5;
export const UNAUTHORIZED = 7;
export const UNAVAILABLE = 8;
export const OUTCOME_UNKNOWN = 9;

const TOKEN_KEY = "ranknode-token";

/** The token is kept for the tab alone, so it survives a reload and ends with the tab. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  /** @param {string | null} text */
  set: (text) =>
    text === null ? sessionStorage.removeItem(TOKEN_KEY) : sessionStorage.setItem(TOKEN_KEY, text),
};

export class CallError extends Error {
  /**
   * @param {string} message
   * @param {number} errorcode
   */
  constructor(message, errorcode, needsToken = false) {
    super(message);
    this.errorcode = errorcode;
    this.needsToken = needsToken;
  }
}

/**
 * @param {string} method
 * @param {Params} params
 * @param {{requestId: string, requiresChange: boolean}} [write]
 */
export async function send(method, params, write) {
  const headers = new Headers({ "Content-Type": "application/json" });
  const query = new URLSearchParams({ string_ids: "true" });
  if (write) {
    headers.set("Idempotency-Key", write.requestId);
    query.set("request_ttl", String(REQUEST_TTL_SECONDS));
    query.set("require_change", String(write.requiresChange));
  }
  return ask(`v1/${method}?${query}`, { method: "POST", body: JSON.stringify(params) }, headers);
}

/**
 * @param {string} path
 * @param {RequestInit} request
 * @returns {Promise<{value: unknown, wasReplayed: boolean}>}
 */
export async function ask(path, request = {}, headers = new Headers()) {
  const bearer = token.get();
  if (bearer !== null) {
    // A header is sent as one byte for each character.
    const bytes = new TextEncoder().encode(`Bearer ${bearer}`);
    headers.set("Authorization", String.fromCharCode(...bytes));
  }
  let response, body;
  try {
    response = await fetch(path, { ...request, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    body = await response.text();
  } catch {
    throw new CallError("the node cannot be reached", OUTCOME_UNKNOWN);
  }
  // A proxy's own answer is not the node's JSON, and a write may have happened behind it.
  const value = response.headers.get("Content-Type")?.includes("json")
    ? parseJson(body)
    : undefined;
  if (response.ok && value !== undefined) {
    setClockBy(response);
    return { value, wasReplayed: response.headers.has("Idempotent-Replayed") };
  }
  const { detail, errorcode } = /** @type {{detail?: string, errorcode?: number}} */ (value ?? {});
  const cause = detail ?? `something before the node answered ${response.status}`;
  throw new CallError(cause, errorcode ?? OUTCOME_UNKNOWN, response.status === 401);
}
