// What the console says of a write: what it changed, or that it changed nothing or failed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { openPage, startConsole, startNode, until } from "./rig.js";

test("a refund says what it refunded itself, and nothing after a colleague's", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, isRefused, sees } =
    await startConsole(context);
  const order = { good_id: "g", hold_id: "o" };
  await call("SetStock", { good_id: "g", total: 9 });
  await call("Reserve", { good_id: "g", quantity: 4, order_id: "o" });
  await visit("stock/g/o");
  await button("Refund").click();
  await fill({ Quantity: "1" });
  await page.route("**/RefundHold*", (route) => route.abort(), { times: 1 });
  await button("Refund", dialog).click();
  await button("Try again", dialog).waitFor();
  await call("RefundHold", { ...order, quantity: 1 });
  await isRefused(/1 of the hold's 4 units are refunded by now/);

  await visit("stock/g/o");
  await button("Refund").click();
  await fill({ Quantity: "2" });
  await confirm();
  await sees("2 units refunded. That makes 3 of its 4 in all.");

  await visit("stock/g/o");
  await button("Refund").click();
  await call("RefundHold", order);
  await isRefused(/4 of the hold's 4 units are refunded by now/);
  assert.equal((await call("GetHold", order)).refunded, 4);
});

test("a write that changes nothing says so, and why", async (context) => {
  const { call, visit, button, fill, isRefused } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 9 });
  await call("Hold", { good_id: "g", hold_id: "h", quantity: 1, ttl_seconds: 3_600 });
  await call("CreateEnvelope", { envelope_id: "e", amount: 100, count: 1 });
  await call("CreateBoard", { board: "b", timezone: "Asia/Shanghai" });
  await call("SubmitScore", { board: "b", member: "ann", score: 1 });
  const expireCart = async () => {
    await until(
      "the expiry",
      async () => (await call("GetCart", { cart_id: "c" })).state !== "held",
    );
  };
  const meanwhile = (method, params) => () => call(method, params);
  const items = [{ good_id: "g", quantity: 1 }];
  await call("HoldCart", { cart_id: "c", items, ttl_seconds: 5 });

  for (const [address, label, before, cause] of [
    ["carts/c", "Confirm", expireCart, /the cart is expired already/],
    ["stock/g/h", "Extend", () => {}, /lasts at least that long already/],
    ["stock/g", "Edit", () => {}, /no field has been edited/],
    ["boards", "New board", () => fill({ Board: "b" }), /with this name exists already/],
    [
      "envelopes",
      "New envelope",
      () => fill({ "Envelope id": "e", Amount: "1", Count: "1" }),
      /exists already/,
    ],
    [
      "envelopes/e",
      "Close envelope",
      meanwhile("Grab", { user_id: 1, envelope_id: "e" }),
      /emptied already/,
    ],
    ["users/bob", "Ban", meanwhile("BanUser", { user_id: "bob", banned: true }), /banned already/],
    ["boards/b", "Ban", meanwhile("FinalizeBoard", { board: "b" }), /the board is final/],
    ["boards/b", "Delete", meanwhile("DeleteBoard", { board: "b" }), /no such board/],
  ]) {
    await visit(address);
    await button(label).click();
    await before();
    await isRefused(cause);
  }
});

test("a ban from a period that has just become final is not taken for one that worked", async (context) => {
  const { call, visit, button, isRefused } = await startConsole(context);
  await call("CreateBoard", { board: "b", period: "daily" });
  const at = new Date(Date.now() - 2 * 86_400_000);
  await call("SubmitScore", { board: "b", member: "ann", score: 1, at });
  const { period } = (await call("ListPeriods", { board: "b" }))[1];
  await visit(`boards/b?period=${period}`);
  await button("Ban").click();
  await call("FinalizePeriod", { board: "b", period });
  await isRefused(/has become final/);
});

test("a retry shows no total that is out of date, and Methods no reply of an earlier call", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees, region } =
    await startConsole(context);
  await call("SetStock", { good_id: "g", total: 0 });
  await visit("stock/g");
  await button("Add stock").click();
  await fill({ Units: "10" });
  const loseReply = async (route) => (await route.fetch(), route.abort());
  await page.route("**/AddStock*", loseReply, { times: 1 });
  await button("Add stock", dialog).click();
  await button("Try again", dialog).waitFor();
  await call("AddStock", { good_id: "g", units: 5 });
  await confirm();
  const said = await page.locator(".toasts").textContent();
  assert.equal(said, "10 units added. The earlier attempt had done that.");

  await visit("methods/AddStock");
  await fill({ good_id: "g", units: "1" }, page);
  await button("Send").click();
  await confirm();
  await sees('"total": 16', region("Reply"));
  await fill({ units: "-99" }, page);
  await button("Send").click();
  await button("Write", dialog).click();
  await sees("errorcode 5", page.locator("main"));
  assert.doesNotMatch(await page.locator("main").textContent(), /"total"/);
});

test("an erasure that stops part-way is not done, in its dialog or in the admin log", async (context) => {
  const { node, page, dialog, visit, button, sees, cells } = await startConsole(context);
  // An erasure visits every key, and for these it takes several calls.
  const fill = "for n = 1, 1000000 do redis.call('SET', 'other:program:' .. n, '') end";
  node.redisCli("EVAL", fill, "0");
  let calls = 0;
  await page.route("**/EraseUser*", (route) => (++calls > 1 ? route.abort() : route.continue()));
  await visit("users/ann");
  await button("Erase").click();
  await button("Erase", dialog).click();
  await sees("Only a part is done", dialog);
  await visit("admin-log");
  assert.deepEqual(
    (await cells(page)).map((row) => row.at(-1)),
    ["Part done"],
  );
});

test("a write that fails after Back is reported until that is dismissed", async (context) => {
  const { call, page, dialog, visit, button, fill, sees } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 1 });
  await visit("stock");
  await page.getByRole("link", { name: "g", exact: true }).click();
  await button("Add stock").click();
  await fill({ Units: "-5" });
  let held;
  await page.route("**/AddStock*", (route) => (held = route));
  await button("Add stock", dialog).click();
  const route = await until("the call", () => held);
  await page.goBack();
  await button("New good").waitFor();
  await route.continue();
  await sees("“Add to g” Nothing was changed: the total cannot be below");
  await page.getByRole("link", { name: "Boards" }).click();
  await button("Dismiss").click();
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a stalled ledger shows on every view, and no list of it is called empty", async (context) => {
  const { node, call, page, visit, download, sees, region } = await startConsole(context, {
    flags: ["--async-ledger"],
  });
  await call("SetStock", { good_id: "g", total: 1 });
  await node.drained();
  const lock = `import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute("BEGIN IMMEDIATE"); print(flush=True); input()`;
  const holder = spawn("python3", ["-c", lock, `${node.folder}/ledger.db`]);
  context.after(() => holder.kill());
  await once(holder.stdout, "data");
  await call("Reserve", { good_id: "g", quantity: 1, user_id: "ann" });
  await until("the alert", async () => (await call("Status")).alerts.length > 0);
  await visit("users/ann");
  await sees("ledger away");
  assert.match(await region("Purchases").textContent(), /may be missing|ledger is away/);
  assert.doesNotMatch(await page.locator("main").textContent(), /has none/);
  await visit("ledger");
  assert.equal((await download()).name, "ledger-maybe-incomplete.csv");
  await visit("");
  await sees("Down", region("Ledger"));
});

test("a download that is cut says so, in its name too", async (context) => {
  const { node, call, page, visit, download, sees } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 1 });
  await node.drained();
  const [event] = (await call("ListEvents")).events;
  await visit("ledger?paused=yes");
  const endless = { json: { events: Array(1_000).fill(event), next: "1" } };
  await page.route("**/ListEvents*", (route) => route.fulfill(endless));
  const { name, lines } = await download();
  assert.deepEqual([name, lines.length], ["ledger-only-100000-rows.csv", 100_001]);
  await sees("The file is incomplete", page.getByRole("alert"));
});

test("an old browser, a malformed token and a proxy's page are each named", async (context) => {
  const node = await startNode(context, { tokens: "" });
  const { page, visit, button, signIn, sees } = await openPage(context, node);
  await visit("");
  for (const token of ["two words-0123456789", "zero\u200bwidth-0123456789", "x".repeat(20_000)]) {
    await signIn(token);
    assert.equal(await page.locator("input:invalid").count(), 1);
  }
  await page.route("**/GetAccess*", (route) => route.fulfill({ status: 502, body: "<html>" }));
  await page.route("**/{ListMethods*,tcp.json}", () => {});
  await signIn("some-0123456789abcdef");
  await sees("something before the node answered 502");
  await button("Sign out").waitFor();

  await page.addInitScript(() => delete JSON.rawJSON);
  await visit("");
  await sees("this browser is too old");
});
