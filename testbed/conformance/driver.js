#!/usr/bin/env node
// The TypeScript client's program for the conformance suite. testbed/src/driver.rs describes what it does.

import { equal, rejects } from "node:assert";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { calls, connect, RefusedError, UnavailableError, UnknownOutcomeError } from "ranknode";

const { NODES, SERVICE, TOKEN, CA_FILE, PATIENCE_MS, DEADLINE_MS, REQUEST_TTL } = process.env;
const print = (...values) => console.log(values.join(" "));

function describe(error) {
  if (error instanceof RefusedError) return `refused ${error.code}`;
  if (error instanceof UnknownOutcomeError)
    return `unknown ${error.request_id} because ${error.message}`;
  if (error instanceof UnavailableError || error.name === "TimeoutError")
    return `unavailable: ${error.message}`;
  throw error;
}

const tasks = {
  async reserve(client, good, request_id) {
    const signal = AbortSignal.timeout(Number(DEADLINE_MS));
    const { value, replayed } = await client.call("Reserve", [good, 1], {
      request_id,
      request_ttl: Number(REQUEST_TTL),
      signal,
    });
    print("sold", value, replayed);
  },

  async trade(client, good, workers) {
    let [isEnding, sold] = [false, 0];
    const buy = async (_, worker) => {
      for (let order = 0; !isEnding; order++) {
        const units = await client.reserve(good, 1, { user_id: `${worker}-${order}` });
        sold += units;
      }
    };
    const end = once(process.stdin.resume(), "end").then(() => (isEnding = true));
    await Promise.all([end, ...Array.from({ length: Number(workers) }, buy)]);
    print(sold);
  },

  async tour(client) {
    const player = await client.setPlayer(76561198000000001n, "玩家", { online: false });
    print(
      player.player_id,
      player.player_name,
      player.online,
      (await client.getPlayer(404)) === null,
    );
    const [ends_at, rewards] = [new Date("2100-01-01T08:00+08:00"), [{ to_rank: 3, amount: 50 }]];
    let board = await client.createBoard("cup", { order: "asc", keep: 0, ends_at, rewards });
    print(board.order, board.keep, Date.parse(board.ends_at) / 1000, board.rewards[0].amount);
    board = await client.updateBoard("cup", { ends_at: null });
    const entry = await client.submitScore("cup", "ann", -7, { metadata: 0 });
    print(
      board.ends_at === null,
      board.rewards.length,
      entry.score,
      entry.metadata,
      entry.subscore === undefined,
    );
    await client.setStock("sword", 5);
    const cart = await client.holdCart("c1", [{ good_id: "sword", quantity: 2 }]);
    print(cart.state, cart.items[0].quantity, (await client.getRanks("cup", [])).entries.length);
    const exp = calls.gainExp(player.player_id, 150);
    const [sold, gain] = await client.atomic([
      calls.reserve("sword", 1, { user_id: "ann" }),
      exp,
      calls.addStock("sword", 1),
    ]);
    const failure = await client.atomic([exp, calls.reserve("sword", 99)]).catch(describe);
    print(
      sold,
      gain.player.player_id,
      failure,
      (await client.run(calls.getPlayer(player.player_id))).exp,
    );
    await client.credit("ann", "coins", 2 ** 53 - 1, { reason: "top-up" });
    const envelope = await client.sendEnvelope("e", "ann", "coins", 90, 3, { split: "equal" });
    const balances = await client.getBalances("ann", ["coins", "gems"]);
    print(envelope.currency, balances.coins, balances.gems);
    print(await client.setPlayer(1, "x".repeat(17 << 20)).catch(describe));
    await rejects(client.reserve("sword", 1, { user_id: 2 ** 56 }), RangeError);
    await rejects(client.reserve("sword", 1, { requestId: "o-1" }), RefusedError);
    await rejects(client.reserve("sword", 1, { signal: AbortSignal.abort() }), {
      name: "AbortError",
    });
    await rejects(client.getRanks("cup", new Set(["ann"])), TypeError);
    await rejects(client.grab(undefined, "e1"), TypeError);
    await client.reserve("sword", 3, { order_id: "o" });
    for (const mistake of [
      () => client.refundHold("sword", "o", 1),
      () => client.refundHold("sword", "o", {}, { quantity: 1 }),
      () => client.refundHold("sword", "o", new Map([["quantity", 1]])),
      () => client.refundHold("sword", "o", { quantity: () => 1 }),
      () => client.refundHold("sword", "o", Object.create({ quantity: 1 })),
      () =>
        client.refundHold(
          "sword",
          "o",
          new (class {
            get quantity() {
              return 1;
            }
          })(),
        ),
      () =>
        client.createBoard("b", {
          period: "monthly",
          starts_at: new Date("2031-03-01T00:00+08:00"),
        }),
      () => client.call("RefundHold", ["sword", "o"], 1),
      async () => calls.refundHold("sword", "o", 1),
      () => client.atomic(exp, exp),
      () => client.atomic([client.ping()]),
      () => client.call("GetStock", "g"),
      () => client.getRanks("cup", Promise.resolve(["ann"])),
      () => client.submitScore("cup", "ann", 1, { metadata: { items: new Set([1]) } }),
      () => client.events("a-cursor").next(),
      () => client.events({ after: "a-cursor" }).next(),
      () => connect({ address: "elsewhere" }),
      () => connect(NODES, { token: "secret" }),
      () => connect({ addresses: [NODES], tls: "ca.pem" }),
      () => connect({ addresses: [NODES], consulService: "eu" }),
      () => connect({ consul: `${NODES}?dc=eu` }),
    ]) {
      await rejects(mistake, TypeError, String(mistake));
    }
    equal((await client.getHold("sword", "o")).state, "confirmed");
    equal(createRequire(import.meta.url)("ranknode").connect, connect);
    await Promise.all(Array.from({ length: 20_000 }, () => client.ping()));
  },

  async abandon(first, count) {
    for (; count > 0; count--) await newClient().then((client) => client.getLevelCurve());
    setFlagsFromString("--expose-gc");
    const collector = setInterval(runInNewContext("gc"), 100);
    await once(process.stdin.resume(), "end");
    clearInterval(collector);
    await first.ping();
    print(0);
  },

  async follow(client, count, start) {
    for await (const { event, cursor } of client.events({ cursor: start })) {
      print(event.amount);
      if (--count === 0) return print(cursor);
    }
  },
};

function newClient() {
  return connect({
    addresses: NODES ? NODES.split(" ") : [],
    consul: !NODES,
    consulService: SERVICE,
    token: TOKEN,
    tls: CA_FILE && { ca: readFileSync(CA_FILE) },
    patienceMs: Number(PATIENCE_MS),
    deadlineMs: 60_000,
  });
}

const [task, ...words] = process.argv.slice(2);
let client;
try {
  client = await newClient();
  await tasks[task](client, ...words);
} catch (error) {
  if (task !== "reserve") throw error;
  print(describe(error));
} finally {
  if (task !== "abandon") await client?.close();
}
