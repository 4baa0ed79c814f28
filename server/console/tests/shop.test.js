import assert from "node:assert/strict";
import { test } from "node:test";
import { startConsole, until } from "./rig.js";

test("a good is made, found, changed and watched as it sells", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees, showsRows, region } =
    await startConsole(context);
  await call("SetStock", { good_id: "shield", total: 5 });
  await visit("stock");
  await button("New good").click();
  await fill({ "Good id": "shield", Total: "9,000", "Per user limit": "5" });
  await button("Put on sale").click();
  await sees("with this id exists already", dialog);
  await fill({ "Good id": "sword" });
  await confirm();
  await button("Edit").click();
  await fill({ "Per user limit": "" });
  await call("AddStock", { good_id: "sword", units: 1_000 });
  await button("Save").click();
  await sees("changed “Total” meanwhile", dialog);
  await button("Close", dialog).click();
  await sees("10,000", region("Sale"));
  await button("Edit").click();
  await fill({ "Per user limit": "" });
  await confirm();

  let sold = 0;
  await until("the chart to rise", async () => {
    sold += await call("Reserve", { good_id: "sword", quantity: 1 });
    return Number.parseFloat(await page.locator(".legend strong").textContent()) > 0;
  });
  await sees(`Available${(10_000 - sold).toLocaleString("en")}`, region("Sale"));
  await visit("stock?prefix=sh");
  await showsRows(page, [["shield", "On sale"]]);
});

test("a hold is extended and cancelled, and a cart is confirmed and partly refunded", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, showsRows, region } =
    await startConsole(context);
  for (const good_id of ["a", "b"]) await call("SetStock", { good_id, total: 10 });
  await call("Hold", { good_id: "a", hold_id: "h", quantity: 1, ttl_seconds: 600 });
  await call("HoldCart", {
    cart_id: "c",
    user_id: "ann",
    items: ["a", "b"].map((good_id) => ({ good_id, quantity: 3 })),
  });
  await visit("stock/a");
  await showsRows(region("Holds"), [
    ["h", "", "1"],
    ["c", "ann", "3"],
  ]);
  await region("Holds").getByRole("link", { name: "h", exact: true }).click();
  await button("Extend").click();
  await fill({ "Seconds from now": "86400" });
  await confirm();
  assert.ok(
    Date.parse((await call("GetHold", { good_id: "a", hold_id: "h" })).expires_at) >
      Date.now() + 80_000_000,
  );
  await button("Cancel hold").click();
  await confirm();
  await sees("The hold is cancelled");

  await visit("stock/a/c");
  assert.equal(await button("Confirm").count(), 0);
  await page.getByRole("link", { name: "Open its cart" }).click();
  await button("Confirm").click();
  await confirm();
  await button("Refund", page.locator("tr", { hasText: "bConfirmed" })).click();
  await fill({ Quantity: "2" });
  await confirm();
  await showsRows(region("Items"), [
    ["a", "Confirmed", "3", "0"],
    ["b", "Confirmed", "3", "2"],
  ]);
  assert.equal((await call("GetStock", { good_id: "b" })).available, 9);
});

test("an envelope is sent in money, shows its shares and its luckiest, and is closed", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees, showsRows, region } =
    await startConsole(context);
  await visit("envelopes");
  await button("New envelope").click();
  for (const [Amount, shown] of [
    ["19.99", "19.99 1,999¢"],
    ["12,5", "12.50 1,250¢"],
    ["90071992547409.91", "90,071,992,547,409.91"],
    ["1,200", "1,200.00 120,000¢"],
  ]) {
    await fill({ Amount });
    await sees(shown, dialog);
  }
  await fill({
    "Envelope id": "e",
    Count: "3",
    Split: "equal",
    "Sender id": "ann",
    "Min share": "0.001",
  });
  await button("Send envelope").click();
  assert.match(
    await dialog.getByLabel("Min share").evaluate((input) => input.validationMessage),
    /two decimals/,
  );
  await fill({ "Min share": "" });
  await confirm();
  for (const user_id of ["bob", "cy"]) await call("Grab", { user_id, envelope_id: "e" });
  await button("Close envelope").click();
  await confirm();
  await sees("with 400.00 40,000¢ refunded");
  await showsRows(region("Shares"), [
    ["1", "bob Luckiest", "400.00 40,000¢"],
    ["2", "cy", "400.00 40,000¢"],
  ]);
  await visit("envelopes?sender_id=ann&state=closed");
  await showsRows(page, [["e", "Closed", "ann", "1,200.00 120,000¢", "2 of 3"]]);
  await page.getByLabel("State").selectOption("open");
  await sees("No envelope matches");
});

test("a good gets a daily limit, has an order refunded with no restock, and is deleted", async (context) => {
  const { call, dialog, visit, button, fill, confirm, sees, region } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 10 });
  await call("Reserve", { good_id: "g", quantity: 2, order_id: "o" });
  await call("Hold", { good_id: "g", hold_id: "h", quantity: 1 });
  await visit("stock/g/o");
  await button("Refund").click();
  await fill({ Restock: "false" });
  await confirm();
  await visit("stock/g");
  await sees("Total8", region("Sale"));
  await button("Edit").click();
  await fill({ "Per user limit": "1", "Limit period": "daily", "Time zone": "Asia/Shanghai" });
  await confirm();
  await sees("Daily, Asia/Shanghai", region("Sale"));
  await button("Delete").click();
  await button("Delete", dialog).click();
  await sees("1 of its units are held", dialog);
  await call("CancelHold", { good_id: "g", hold_id: "h" });
  await confirm();
  await sees("The good is deleted");
  assert.equal(await call("GetStock", { good_id: "g" }), null);
});
