import assert from "node:assert/strict";
import { test } from "node:test";
import { renameSync } from "node:fs";
import { startConsole, until } from "./rig.js";

test("an empty store offers a first step, until it has something", async (context) => {
  const { call, page, visit, region, button } = await startConsole(context);
  await visit("");
  for (const step of ["New board", "New good", "New envelope"])
    await button(step, region("Start here")).waitFor();
  await call("SetStock", { good_id: "g", total: 1 });
  await visit("");
  assert.equal(await page.getByText("Start here").count(), 0);
});

test("the charts show calls, their latency and their errors", async (context) => {
  const { call, page, visit, region, cells } = await startConsole(context);
  await visit("");
  const shown = async (title) =>
    Number.parseFloat(
      await page.getByRole("figure", { name: title }).locator("strong").first().textContent(),
    );
  await until("an idle second", async () => (await shown("Calls a second")) === 0);
  let calls = 0;
  for (const title of ["Calls a second", "Latency", "Errors a second"]) {
    await until(title, async () => {
      await assert.rejects(call("GainExp", { player_id: calls++, exp: 1 }));
      return (await shown(title)) > 0;
    });
  }
  const row = async () =>
    (await cells(region("Busiest methods"))).find(([name]) => name === "GainExp");
  await until("the count", async () => (await row()).at(-1) === calls.toLocaleString("en"));
});

test("it says what to do when the ledger, Redis or the node is down", async (context) => {
  const { node, visit, region, sees } = await startConsole(context);
  await visit("");
  await sees("Up", region("Ledger"));
  renameSync(`${node.folder}/ledger.db`, `${node.folder}/moved.db`);
  await sees("Bring the SQL server back", region("Ledger"));
  await node.killRedis();
  await sees("Bring Redis back", region("Redis"));
  await node.kill();
  await sees("Check your connection", region("Node"));
});

test("it does not call a Redis up that refuses writes or has lost some", async (context) => {
  const { node, visit, region, sees } = await startConsole(context);
  await visit("");
  node.redisCli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru");
  await sees("Refuses writes", region("Redis"));
  await sees("Up", region("Ledger"));
  node.redisCli("CONFIG", "SET", "maxmemory-policy", "noeviction");
  await sees("Up", region("Redis"));
  node.redisCli("FLUSHALL");
  await sees("Lost writes", region("Redis"));
});

test("a view says that it is loading, that it is out of date, or that it failed", async (context) => {
  const { node, call, page, visit, sees } = await startConsole(context);
  await call("SetStock", { good_id: "sword", total: 1 });
  await page.route("**/ListStock*", () => {});
  await page.goto(`${node.url}/#/stock`);
  await sees("Loading…");
  await page.unrouteAll();
  await visit("stock");
  await node.killRedis();
  await sees("This is out of date");
  await sees("sword");
  await visit("stock");
  await sees("This could not be loaded");
  assert.equal(await page.getByText("Nothing is on sale").count(), 0);
  await node.startRedis();
  await sees("sword");
  assert.equal(await page.getByRole("alert").count(), 0);
});
