import { addAbortListener } from "node:events";
import type { ConnectionOptions } from "node:tls";

import { isRecord, optionsIn, requireNoOthers, withOptions } from "./arguments.js";
import { sendUntilAnswered } from "./attempts.js";
import { type Call, requireCall, type Values } from "./call.js";
import { Agent } from "./consul.js";
import { Methods, READ_ONLY_METHODS } from "./methods.js";
import { parseAddress, Pool } from "./pool.js";
import { type CallOptions, type Reply, Request } from "./request.js";
import type { Event } from "./types.js";

const DEFAULT_DEADLINE_MS = 20_000;

/** A node answers within 8 s even if Redis is down, so a longer silence is the node's fault. */
const DEFAULT_PATIENCE_MS = 9_000;

/** A request id outlasts its call's deadline by this, for an attempt that is delayed on its way. */
const REMEMBERED_AFTER_DEADLINE_SECONDS = 40;
const DEFAULT_REQUEST_TTL_SECONDS = 900;
const LONGEST_REQUEST_TTL_SECONDS = 86_400;

const FEED_PAGE_EVENTS = 1_000;
const LONGEST_FEED_WAIT_MS = 5_000;

/** Which nodes to call, and how. With no address and no Consul, that is 127.0.0.1:9528. */
export interface ClientOptions {
  /** Nodes, each as HOST:PORT, or as HOST for port 9528. */
  addresses?: readonly string[];
  /**
   * Adds the healthy nodes that the agent at this address knows, now and later. `true` means
   * CONSUL_HTTP_ADDR, and then 127.0.0.1:8500.
   */
  consul?: string | boolean;
  /** The nodes' `--consul-service`, if they were given one. */
  consulService?: string;
  /** It is sent with Auth on every connection. */
  token?: string;
  /** Secures the connections. `true` trusts the authorities that Node.js does. */
  tls?: ConnectionOptions | boolean;
  /** How long a call may take, with all its retries. 20 s by default. */
  deadlineMs?: number;
  /** How long a node that owes replies may be silent before its calls go elsewhere. 9 s by default. */
  patienceMs?: number;
}

/** An event of the ledger. */
export interface FeedEntry {
  event: Event;
  /**
   * Where to go on from once the event is handled. It skips no event, but may repeat some, which
   * their `event_id` tells.
   */
  cursor: string | null;
}

/** Resolves once one node has answered, or rejects as soon as all have failed. A string is an address. */
export async function connect(...given: [options?: ClientOptions | string]): Promise<Client> {
  const {
    addresses = [],
    consul = false,
    consulService,
    token,
    tls,
    patienceMs = DEFAULT_PATIENCE_MS,
    deadlineMs = DEFAULT_DEADLINE_MS,
    ...others
  } = optionsIn<ClientOptions>(
    "connect",
    given.map((options) => (typeof options === "string" ? { addresses: [options] } : options)),
  );
  requireNoOthers("connect", others);
  if (consul === false && consulService !== undefined) {
    throw new TypeError("consulService needs consul");
  } else if (tls && tls !== true && !isRecord(tls)) {
    throw new TypeError("tls takes true, or the options of tls.connect, such as { ca }");
  }
  const agent =
    consul === false ? undefined : new Agent(consul === true ? "" : consul, consulService);
  const pool = new Pool({
    addresses: (addresses.length > 0 || agent ? addresses : ["127.0.0.1"]).map(parseAddress),
    consul: agent,
    token,
    tls: tls === true ? {} : tls || undefined,
    patienceMs,
  });
  try {
    await pool.waitUntilConnected();
  } catch (error) {
    await pool.close();
    throw error;
  }
  return new Client(pool, deadlineMs);
}

/** Closes the pool of a client that was dropped without a close. */
const droppedClients = new FinalizationRegistry<Pool>((pool) => void pool.close());

/**
 * A connection to each node, on which concurrent calls are pipelined. Every attempt of a write
 * carries the same request id, so the write takes effect at most once. It keeps the process alive
 * only while a call is under way.
 */
export class Client extends Methods {
  readonly #pool: Pool;
  readonly #deadlineMs: number;
  #turn = Math.floor(Math.random() * 65_536);

  /** Use `connect`. */
  constructor(pool: Pool, deadlineMs: number) {
    super();
    this.#pool = pool;
    this.#deadlineMs = Math.min(deadlineMs, LONGEST_REQUEST_TTL_SECONDS * 1_000);
    droppedClients.register(this, pool);
  }

  /** Ends the connections, each once its calls are answered. */
  close(): Promise<void> {
    return this.#pool.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Makes any call. A method that this release does not know counts as a write. */
  async call<T = unknown>(
    method: string,
    params: readonly unknown[] = [],
    ...options: [options?: CallOptions]
  ): Promise<Reply<T>> {
    const { request_id: id, request_ttl: ttl, signal, ...others } = optionsIn(method, options);
    if (typeof params === "string") throw new TypeError("call takes the parameters in one array");
    const all = withOptions(params, others);
    const request = READ_ONLY_METHODS.has(method)
      ? new Request(method, all)
      : this.#write(method, all, id ?? undefined, ttl);
    return (await sendUntilAnswered(
      this.#pool,
      request,
      this.#turn++,
      this.#deadlineMs,
      signal,
    )) as Reply<T>;
  }

  /** Makes a call from `calls`, or from the file that your own node has generated. */
  async run<T>(call: Call<T>, ...options: [options?: CallOptions]): Promise<T> {
    return this.callAs(requireCall(call).func_name, [...call.params], options);
  }

  /** Makes 1 to 100 such calls in order, all or none, and resolves to their values. */
  async atomic<const Calls extends readonly Call<unknown>[]>(
    calls: Calls,
    ...options: [options?: CallOptions]
  ): Promise<Values<Calls>> {
    if (!(calls instanceof Array)) throw new TypeError("atomic takes its calls in one array");
    return this.callAs("Atomic", [calls.map(requireCall)], options);
  }

  /**
   * Yields the ledger's events after `cursor` in commit order, and at their end waits for more. It
   * needs the admin role.
   */
  async *events(
    ...options: [options?: { cursor?: string | null; signal?: AbortSignal }]
  ): AsyncGenerator<FeedEntry, void> {
    const { cursor: start = null, signal, ...others } = optionsIn("events", options);
    requireNoOthers("events", others);
    let cursor = start;
    const { settings, closing } = this.#pool;
    // It has connections of its own, since a read that waits delays the replies behind it.
    const pool = new Pool(settings);
    const follower = new Client(pool, this.#deadlineMs);
    const stop = () => {
      pool.abortConnections();
      return pool.close();
    };
    const listener = addAbortListener(closing, () => void stop());
    const wait_ms = Math.floor(
      Math.min(LONGEST_FEED_WAIT_MS, this.#deadlineMs / 2, settings.patienceMs / 2),
    );
    try {
      for (;;) {
        const { events, next } = await follower.readEvents(cursor, FEED_PAGE_EVENTS, {
          wait_ms,
          signal,
        });
        for (const event of events) {
          signal?.throwIfAborted();
          yield { event, cursor: event === events.at(-1) ? next : cursor };
        }
        cursor = next;
      }
    } finally {
      listener[Symbol.dispose]();
      await stop();
    }
  }

  protected override async callAs<T>(
    method: string,
    params: unknown[],
    options: [options?: CallOptions],
  ): Promise<T> {
    return (await this.call<T>(method, params, ...options)).value;
  }

  #write(method: string, params: unknown[], id: CallOptions["request_id"], ttl?: number): Request {
    // A retry that came after its id had expired would run as a new call.
    const least = Math.ceil(this.#deadlineMs / 1_000) + REMEMBERED_AFTER_DEADLINE_SECONDS;
    const wanted = ttl ?? (id === undefined ? 0 : DEFAULT_REQUEST_TTL_SECONDS);
    return new Request(
      method,
      params,
      id,
      Math.max(wanted, Math.min(least, LONGEST_REQUEST_TTL_SECONDS)),
    );
  }
}
