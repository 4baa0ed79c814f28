import assert from "node:assert/strict";
import { test } from "node:test";
import { fillWithAnEvent } from "./event.js";
import { startConsole } from "./rig.js";

test("one page has all of a user, who is banned and erased from there", async (context) => {
  const { node, call, page, dialog, visit, button, fill, confirm, sees, region, cells } =
    await startConsole(context);
  await fillWithAnEvent(node);
  await visit("users");
  await fill({ "User id": " 1003" }, page);
  await page.keyboard.press("Enter");
  for (const [name, shown] of Object.entries({
    Player: "Cedar",
    Standings: "7,838",
    Purchases: "order-1003",
    Grabs: "new-year",
    Prizes: "autumn-cup",
  })) {
    await sees(shown, region(name));
  }
  assert.equal((await cells(region("Purchases"))).length, 4);
  await button("Ban").click();
  await confirm();
  await sees("Banned", page.locator("h1"));
  await button("Lift ban").waitFor();
  assert.equal((await call("GetStandings", { member: 1003, boards: ["weekly-arena"] })).length, 0);

  await button("Erase").click();
  await button("Erase", dialog).click();
  await sees("cart-7", dialog.getByRole("alert"));
  await call("CancelCart", { cart_id: "cart-7" });
  await confirm();
  await sees("No player has this id");
  for (const name of ["Purchases", "Grabs", "Prizes"])
    await sees("The ledger has none", region(name));
});

test("a balance is credited and debited with a reason, and shows its payments", async (context) => {
  const { call, dialog, visit, button, fill, confirm, sees, region } = await startConsole(context);
  await visit("users/ann");
  await sees("No balance", region("Wallet"));
  await button("Credit any currency").click();
  await fill({ Currency: "coins", Amount: "1500" });
  await sees("Nobody has had this currency", dialog);
  await button("Credit", dialog).click();
  assert.deepEqual(await call("ListCurrencies", {}), []);
  await fill({ Reason: "<b>lost order</b>" });
  await confirm();
  await sees("1,500 coins", region("Wallet"));

  await button("Debit").click();
  await fill({ Amount: "1501", Reason: "chargeback" });
  await button("Debit", dialog).click();
  await sees("is 1500", dialog.getByRole("alert"));
  await fill({ Amount: "500" });
  await confirm();
  await sees("The balance is now 1,000 coins");
  for (const reason of ["<b>lost order</b>", "chargeback"]) await sees(reason, region("Payments"));

  const funded = { envelope_id: "e", sender_id: "ann", currency: "coins", amount: 1000, count: 2 };
  await call("SendEnvelope", funded);
  await call("Credit", { user_id: "ann", currency: "coins", amount: Number.MAX_SAFE_INTEGER });
  await visit("envelopes/e");
  await sees("1,000 coins", region("Money"));
  await call("CloseEnvelope", { envelope_id: "e" });
  await visit("users/ann");
  await sees("9,007,199,254,741,991 coins", region("Wallet"));
  await visit("ledger?kind=envelope_refunded");
  await sees("1,000 coins");
});

test("a 64-bit id stays whole", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, showsRows, region } =
    await startConsole(context);
  const id = "9223372036854775807";
  await visit(`users/${id}`);
  await button("Create player").click();
  await fill({ "Player name": "Max", Level: "3" });
  await confirm();
  assert.equal((await call("GetPlayer", { player_id: id })).lv, 3);
  await visit("boards/lv");
  await showsRows(region("Standings"), [["1", id, "Max", "3"]]);
  await call("BanUser", `{"user_id":${id},"banned":true}`);
  await visit("admin-log");
  await sees(`user_id ${id}`, page.locator("table"));
});

test("a mistyped id is pointed out before it is erased", async (context) => {
  const { dialog, visit, button, confirm, sees } = await startConsole(context);
  await visit("users/１００３");
  await sees("Did you mean 1003?");
  await button("Erase").click();
  await sees("Check its spelling", dialog);
  await confirm();
  await sees("none of the user's data was to be seen");
});
