import assert from "node:assert/strict";
import { test } from "node:test";
import { fillWithAnEvent } from "./event.js";
import { startConsole } from "./rig.js";

const [READER, CHAT] = ["读者-0123456789abcdef", "chat-0123456789abcdef"];
const tokens = `read ${READER} name=support\nadmin ${CHAT} methods=envelopes`;

test("it asks for a token, keeps it through a reload, and asks again when that is withdrawn", async (context) => {
  const { node, page, visit, sees, signIn, button } = await startConsole(context, { tokens });
  await visit("stock");
  await signIn("wrong-0123456789abcdef");
  await sees("does not know that token");
  await signIn(` ${READER} `);
  await sees("Nothing is on sale");
  await page.reload();
  await sees("support");
  await button("Sign out").click();
  await page.reload();
  await signIn(READER);
  await sees("Nothing is on sale");
  node.reloadTokens("");
  await sees("no longer takes your token");
  assert.equal(await page.evaluate(() => JSON.stringify(sessionStorage)), "{}");
});

test("it offers, and calls, only what the token may", async (context) => {
  const { node, page, visit, signIn, button, sees } = await startConsole(context, { tokens });
  await fillWithAnEvent(node);
  const refusals = [];
  page.on("response", (response) => response.status() === 403 && refusals.push(response.url()));
  const offered = (selector) => page.locator(selector).allTextContents();
  await visit("");
  await signIn(READER);
  await sees("support");
  assert.deepEqual(await offered("nav a"), [
    "Overview",
    "Boards",
    "Stock",
    "Envelopes",
    "Users",
    "Methods",
  ]);
  for (const address of [
    "boards",
    "boards/weekly-arena",
    "stock/dragon-sword",
    "carts/cart-7",
    "envelopes/guild-gift",
    "users/1003",
    "level-curve",
  ]) {
    await visit(address);
    assert.deepEqual(await offered("main button[type=button]"), [], address);
  }
  await visit("ledger");
  await sees("you may not call ListEvents");

  await button("Sign out").click();
  await signIn(CHAT);
  await button("Sign out").waitFor();
  assert.deepEqual(await offered("nav a"), ["Overview", "Envelopes", "Methods"]);
  await visit("envelopes/guild-gift");
  assert.deepEqual(await offered("main button"), ["Close envelope"]);
  await visit("methods");
  assert.ok(
    (await offered("td a")).includes("Grab") && !(await offered("td a")).includes("DeleteBoard"),
  );
  assert.deepEqual(refusals, []);
});

test("a caller whose address has a role can sign in for more", async (context) => {
  const { visit, signIn, button } = await startConsole(context, {
    tokens,
    flags: ["--allow", "127.0.0.1=read"],
  });
  await visit("envelopes");
  assert.equal(await button("New envelope").count(), 0);
  await button("Sign in").click();
  await signIn(CHAT);
  await button("New envelope").waitFor();
});

test("a log that may not be read offers nothing to follow, filter or download", async (context) => {
  const { page, visit, signIn, sees } = await startConsole(context, { tokens });
  await visit("");
  await signIn(READER);
  await sees("support");
  for (const address of ["ledger", "admin-log"]) {
    await visit(address);
    await sees("you may not call");
    assert.equal(await page.locator("main :is(a, button, input, .badge):visible").count(), 0);
  }
});
