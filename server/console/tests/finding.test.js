// What support staff come looking for.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { ADMIN_TOKEN, startConsole } from "./rig.js";

test("an order is found by its id alone, with who refunded it", async (context) => {
  const { node, call, page, visit, fill, signIn, sees, cells, region } = await startConsole(
    context,
    {
      tokens: "",
    },
  );
  await call("SetStock", { good_id: "sword", total: 5 });
  await call("Reserve", { good_id: "sword", quantity: 2, user_id: "ann", order_id: "o-7" });
  await call("RefundHold", { good_id: "sword", hold_id: "o-7", quantity: 1 });
  await node.drained();
  await visit("stock");
  await signIn(ADMIN_TOKEN);
  await fill({ "Cart or order id": "o-7" }, page);
  await page.keyboard.press("Enter");
  await region("History").getByRole("link", { name: "sword" }).first().click();
  await sees("Refunded1", region("Details"));
  await sees("Hold refunded", region("History"));
  const [refund] = await cells(region("History"));
  assert.deepEqual(refund.slice(1), ["Hold refunded", "ann", "1 unit", "ops"]);
  await visit("admin-log");
  await page.getByLabel("Method").selectOption("RefundHold");
  await sees("hold_id o-7");
});

test("the bans of a board and of every board are listed, and lifted from there", async (context) => {
  const { call, visit, button, confirm, sees, showsRows, region } = await startConsole(context);
  await call("CreateBoard", { board: "b" });
  for (const member of ["bob", "ann"])
    await call("BanMember", { board: "b", member, banned: true });
  await call("BanUser", { user_id: "cy", banned: true });
  await visit("boards/b");
  await showsRows(region("Banned from this board"), [["ann"], ["bob"]]);
  await button("Lift ban").click();
  await confirm();
  await showsRows(region("Banned from this board"), [["bob"]]);
  await visit("users");
  await showsRows(region("Banned from every board"), [["cy"]]);
  await button("Lift ban").click();
  await confirm();
  await sees("Nobody is banned");
});

test("a forgotten envelope has its history, and the admin log is searched by date", async (context) => {
  const { node, call, page, visit, button, fill, sees, cells, region } =
    await startConsole(context);
  await call("CreateEnvelope", { envelope_id: "e", amount: 900, count: 1 });
  await call("Grab", { envelope_id: "e", user_id: "ann" });
  await node.drained();
  const keys = node.redisCli("KEYS", "*envelope*:e").toString().trim().split("\n");
  node.redisCli("DEL", ...keys);
  await visit("envelopes/e");
  await sees("There is no such envelope");
  assert.deepEqual(
    (await cells(region("History"))).map((row) => row[1]),
    ["Grabbed", "Envelope created"],
  );

  await visit("admin-log");
  await fill({ From: "2020-01-01T08:00", Before: "2020-01-02T08:00" }, page);
  await button("Filter").click();
  await sees("Nothing matches");
  await fill({ Before: "2999-01-01T08:00" }, page);
  await button("Filter").click();
  await sees("CreateEnvelope", page.locator("table"));
});

test("Next lands at the top of its list, and long ids leave the amounts in sight", async (context) => {
  const { node, call, page, visit, sees } = await startConsole(context);
  await page.setViewportSize({ width: 1280, height: 800 });
  const [good_id, user_id, currency] = [randomUUID(), randomUUID(), "coins"];
  await call("Credit", { user_id, currency, amount: 9_000_000 });
  await call("SetStock", { good_id, total: 999, price: 1_200, currency });
  for (let order = 0; order < 60; order++)
    await call("Reserve", { good_id, quantity: 1, user_id, order_id: randomUUID() });
  await node.drained();
  await visit("ledger");
  assert.ok(await page.locator(".table").evaluate((box) => box.scrollWidth <= box.clientWidth));
  await page.getByRole("link", { name: "Next" }).click();
  await sees("First page");
  const { y } = await page.locator("thead").boundingBox();
  assert.ok(y >= 0 && y < 400, `the list's head is at ${y}`);
});
