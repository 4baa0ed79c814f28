// Who is signed in, what they may call, and the calls that the views make.

/** @import { Access, Method, MethodInfo, Params, Reply } from "ranknode" */
import { CallError, OUTCOME_UNKNOWN, UNAUTHORIZED, ask, send } from "./http.js";

/** @typedef {{host: string | null, port: number, has_tls: boolean}} TcpListener */

/** Tells of `write` after each attempt to write, and of `withdrawal` when the node stops taking the token. */
export const session = Object.assign(new EventTarget(), {
  access: /** @type {Access | undefined} */ (undefined),
  methods: /** @type {MethodInfo[]} */ ([]),
  tcp: /** @type {TcpListener | undefined} */ (undefined),
});

export async function loadSession() {
  const [access, methods, tcp] = await Promise.all([
    send("GetAccess", {}),
    send("ListMethods", {}),
    ask("console/tcp.json"),
  ]);
  session.access = /** @type {Access} */ (access.value);
  session.methods = /** @type {MethodInfo[]} */ (methods.value);
  session.tcp = /** @type {TcpListener} */ (tcp.value);
}

/** @param {string} method */
export function may(method) {
  return session.access?.methods.includes(method) ?? false;
}

/** @type {typeof send} */
async function call(method, params, write) {
  if (!may(method)) throw new CallError(`you may not call ${method}`, UNAUTHORIZED);
  try {
    return await send(method, params, write);
  } catch (error) {
    if (error instanceof CallError && error.needsToken)
      session.dispatchEvent(new Event("withdrawal"));
    throw error;
  }
}

/**
 * @template {Method} M
 * @param {M} method
 * @param {Params} params
 */
export async function read(method, params = {}) {
  return /** @type {Reply<M>} */ ((await call(method, params)).value);
}

/**
 * Reads what a view can do without. It is `undefined` if the caller may not read it.
 * @template {Method} M
 * @param {M} method
 * @param {Params} params
 * @returns {Promise<Reply<M> | undefined>}
 */
export async function readIfAllowed(method, params = {}) {
  return may(method) ? read(method, params) : undefined;
}

/** @type {(method: string, params: Params) => string} */
const attemptKey = (method, params) => `ranknode-attempt:${method}:${JSON.stringify(params)}`;

/**
 * Whether this write has been tried, and not answered for certain.
 * @param {string} method
 * @param {Params} params
 */
export function isUnsettled(method, params) {
  return sessionStorage.getItem(attemptKey(method, params)) !== null;
}

/**
 * Makes a write. Until the node has answered it for certain, the same write gets the same request id, also from
 * another dialog or after a reload. So no retry writes twice.
 * @param {string} method
 * @param {Params} params
 * @param {boolean} requiresChange Whether the node is to refuse it, with the reason, if it would change nothing.
 */
export async function write(method, params, requiresChange) {
  const key = attemptKey(method, params);
  const earlierId = sessionStorage.getItem(key);
  // `randomUUID` is missing on a page that is served without TLS from another machine.
  const requestId = earlierId ?? `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  sessionStorage.setItem(key, requestId);
  // Once the page has gone, nobody could be told of a failure.
  const waiting = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), waiting);
  try {
    const reply = await call(method, params, { requestId, requiresChange });
    sessionStorage.removeItem(key);
    return reply;
  } catch (error) {
    // Errorcodes 7 and 8 say that this attempt changed nothing, but say nothing of an earlier one.
    const firstUnsure = earlierId === null ? OUTCOME_UNKNOWN : UNAUTHORIZED;
    if (error instanceof CallError && error.errorcode < firstUnsure) sessionStorage.removeItem(key);
    throw error;
  } finally {
    waiting.abort();
    session.dispatchEvent(new Event("write"));
  }
}
