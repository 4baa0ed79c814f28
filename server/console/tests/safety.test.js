import assert from "node:assert/strict";
import { test } from "node:test";
import { startConsole } from "./rig.js";

test("a double click, a lost reply and a reload write once", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees } = await startConsole(context);
  const total = async () => (await call("GetStock", { good_id: "g" })).total;
  const addTen = async () => {
    await button("Add stock").click();
    await fill({ Units: "10" });
  };
  await call("SetStock", { good_id: "g", total: 0 });
  await visit("stock/g");
  await addTen();
  await button("Add stock", dialog).dblclick({ delay: 30 });
  await dialog.waitFor({ state: "detached" });
  assert.equal(await total(), 10);

  await page.route("**/AddStock*", async (route) => (await route.fetch(), route.abort()));
  await addTen();
  await button("Add stock", dialog).click();
  await sees("may or may not have happened", dialog);
  await button("Try again", dialog).click();
  await button("Try again", dialog).waitFor();
  await page.unrouteAll();
  await page.reload();
  await addTen();
  await button("Add stock", dialog).click();
  await sees("Nothing was written now", dialog);
  assert.equal(await total(), 20);
  await button("Do it again", dialog).waitFor();
  await confirm();
  assert.equal(await total(), 30);
});

test("an edit, or its retry, does not undo what another caller has changed", async (context) => {
  const { call, page, dialog, visit, button, fill, sees } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 10 });
  await visit("stock/g");
  await button("Edit").click();
  await fill({ "Per user limit": "2" });
  await page.route("**/SetStock*", (route) => route.abort(), { times: 1 });
  await button("Save").click();
  await button("Try again", dialog).waitFor();
  await call("AddStock", { good_id: "g", units: 500 });
  await button("Try again", dialog).click();
  await sees("changed “Total” meanwhile", dialog);

  await call("SetPlayer", { player_id: 1, player_name: "Old" });
  await visit("users/1");
  await button("Edit player").click();
  await call("SetPlayer", { player_id: 1, player_name: "New" });
  await fill({ Level: "5" });
  await button("Save").click();
  await sees("changed “Player name” meanwhile", dialog);
});

test("neither a second click nor a held key confirms what cannot be undone", async (context) => {
  const { call, page, dialog, visit, button } = await startConsole(context);
  await call("CreateBoard", { board: "b" });
  await visit("boards/b");
  await button("Delete").click();
  assert.equal(await page.locator(":focus").textContent(), "Cancel");
  await button("Delete", dialog).dispatchEvent("click", { detail: 2 });
  await page.keyboard.down("Enter");
  await button("Delete").click();
  await button("Delete", dialog).focus();
  await page.keyboard.down("Enter");
  assert.equal(await dialog.locator("button.primary").textContent(), "Delete");
  assert.notEqual(await call("GetBoard", { board: "b" }), null);
});

test("users' text stays text, in every view and every address", async (context) => {
  const { node, call, page, visit, sees } = await startConsole(context);
  const id = `<img src=x onerror=alert(1)>"'&amp; %2F/../?a=b#\u202e+`;
  await call("CreateBoard", { board: id, metadata: id });
  await call("SubmitScore", { board: id, member: id, score: 1, metadata: { [id]: id } });
  await call("SetPlayer", { player_id: 1, player_name: id, lv: 2 });
  await call("SetStock", { good_id: id, total: 9 });
  await call("HoldCart", { cart_id: id, user_id: id, items: [{ good_id: id, quantity: 1 }] });
  await call("CreateEnvelope", {
    envelope_id: id,
    sender_id: id,
    amount: 9,
    count: 2,
    metadata: id,
  });
  await call("Grab", { envelope_id: id, user_id: id });
  await node.drained();

  const addresses = new Set(["boards", "boards/lv", "stock", "envelopes", "ledger", "admin-log"]);
  addresses.add(`carts/${encodeURIComponent(id)}`);
  for (const address of addresses) {
    await visit(address);
    await sees("<img src=x", page.locator("main"));
    assert.equal(await page.locator("main img, main [role=alert]").count(), 0, address);
    assert.doesNotMatch(await page.locator("main").textContent(), /no such/, address);
    const links = await page
      .locator("main a", { hasText: "<img" })
      .evaluateAll((all) => all.map((link) => link.hash.slice(2)));
    for (const link of links) addresses.add(link);
  }
  assert.equal(addresses.size, 13);
  const policy = (await fetch(node.url)).headers.get("Content-Security-Policy");
  assert.match(policy, /^default-src 'none';.*frame-ancestors 'none'.*require-trusted-types-for/);
  assert.doesNotMatch(policy, /unsafe|\*|:/);
});
