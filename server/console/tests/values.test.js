// The values that the console shows, and how it reads those that are typed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startConsole, until } from "./rig.js";

const complaintOf = (dialog, label) =>
  dialog.getByLabel(label, { exact: true }).evaluate((input) => input.validationMessage);

test("a final period shows the prizes that it pays, and who is still owed", async (context) => {
  const { call, page, visit, download, showsRows, region } = await startConsole(context);
  const [board, at] = ["b", new Date(Date.now() - 2 * 86_400_000)];
  await call("CreateBoard", { board, period: "daily", rewards: [{ to_rank: 2, amount: 500 }] });
  for (const [score, member] of ["cy", "bob", "ann"].entries())
    await call("SubmitScore", { board, member, score, at });
  const { period } = (await call("ListPeriods", { board }))[1];
  await call("FinalizePeriod", { board, period });
  await call("UpdateBoard", { board, rewards: [{ to_rank: 3, amount: 7 }] });
  await call("ClaimReward", { board, period, member: "bob" });
  await visit(`boards/b?period=${period}`);
  await showsRows(region("Prizes"), [
    ["1", "ann", "500", "Owed"],
    ["2", "bob", "500", "Claimed"],
  ]);
  assert.match(
    await region("Rules").textContent(),
    /Prizes of periods that are not finalRanks 1–3: 7/,
  );
  assert.equal((await download()).lines[1], '1,"ann",500,');
  await visit(`boards/b?period=${period}&member=bob`);
  await showsRows(region("Prizes"), [["2", "bob", "500", "Claimed"]]);
  await visit(`boards/b?period=${period}&member=cy`);
  await page.getByText("cy has won no prize").waitFor();
});

test("a share's limits, a cart's history and a sale's rate are called what they are", async (context) => {
  const { node, call, page, visit, sees, cells, region } = await startConsole(context);
  await call("CreateEnvelope", { envelope_id: "e", amount: 900, count: 3, max_share: 800 });
  await visit("envelopes/e");
  await sees("A share may be at most8.00", region("Money"));

  for (const good_id of ["a", "b"]) await call("SetStock", { good_id, total: 9_000 });
  await call("HoldCart", { cart_id: "7", user_id: "ann", items: [{ good_id: "a", quantity: 1 }] });
  await call("Reserve", { good_id: "b", quantity: 9_000, user_id: "bob", order_id: "7" });
  await node.drained();
  await visit("carts/7");
  assert.deepEqual(
    (await cells(region("History"))).map((row) => row.slice(1)),
    [["Hold created", "a", "ann", "1 unit"]],
  );

  await visit("stock/b");
  const rate = page.getByRole("figure", { name: "Sales less refunds" }).locator("strong");
  await until("the chart to fall", async () => {
    await call("RefundHold", { good_id: "b", hold_id: "7", quantity: 1 });
    return Number.parseFloat(await rate.textContent()) < 0;
  });
});

test("a sale and a board open and close by the node's clock", async (context) => {
  const { call, page, visit, sees } = await startConsole(context);
  const hourAhead = new Date(Date.now() + 3_600_000);
  await call("SetStock", { good_id: "g", total: 1, closes_at: hourAhead });
  await call("CreateBoard", { board: "b", starts_at: hourAhead });
  await page.clock.setSystemTime(Date.now() + 86_400_000);
  await visit("stock/g");
  await sees("On sale", page.locator("h1"));
  await visit("boards/b");
  await sees("Upcoming", page.locator("h1"));
});

test("a number or a list that could mean two things is refused", async (context) => {
  const { dialog, visit, button, fill } = await startConsole(context);
  await visit("envelopes");
  await button("New envelope").click();
  for (const Amount of ["0,500", "00,500", "1,200 000", "1.500"]) {
    await fill({ Amount });
    assert.match(await complaintOf(dialog, "Amount"), /two decimals/, Amount);
  }
  await fill({ Count: "0,500" });
  assert.match(await complaintOf(dialog, "Count"), /whole number/);
  await visit("level-curve");
  await button("Edit").click();
  await fill({ Steps: "," });
  assert.match(await complaintOf(dialog, "Steps"), /only its marks/);
  for (const Steps of ["50, 100,\n200", "50 \n100\n\n200"]) {
    await fill({ Steps });
    assert.equal(await complaintOf(dialog, "Steps"), "", Steps);
  }
});

test("a download has the filters that are typed, and gives each amount its unit", async (context) => {
  const { node, call, page, visit, fill, download, sees } = await startConsole(context);
  await call("SetStock", { good_id: "g", total: 5 });
  await call("CreateEnvelope", { envelope_id: "e", amount: 900, count: 3 });
  await call("Credit", { user_id: "ann", currency: "gems", amount: 2 });
  await node.drained();
  await visit("ledger");
  const units = (await download()).lines.map((line) => line.split(",").at(-1));
  assert.deepEqual(units.sort(), ['"cents"', '"gems"', '"unit"', '"units"']);
  await fill({ Before: "2020-01-01T08:00" }, page);
  assert.equal((await download()).lines.length, 1);
  await sees("Nothing matches");
});

test("no edit undoes what a colleague has saved meanwhile", async (context) => {
  const { call, visit, button, fill, confirm, isRefused } = await startConsole(context);
  const board = "b";
  await call("CreateBoard", { board, rewards: [{ to_rank: 1, amount: 5 }] });
  await call("SubmitScore", { board, member: "ann", score: 1 });
  await call("SetStock", { good_id: "g", total: 5, per_user_limit: 1 });
  const rewards = [{ to_rank: 2, amount: 5 }];
  for (const [address, label, typed, method, params] of [
    ["boards/b", "Edit", { Amount: "6" }, "UpdateBoard", { board, rewards }],
    ["boards/b", "Correct", { Score: "2" }, "SubmitScore", { board, member: "ann", score: 9 }],
    ["level-curve", "Edit", { Steps: "7" }, "SetLevelCurve", { steps: [8] }],
    [
      "stock/g",
      "Edit",
      { "Per user limit": "2" },
      "SetStock",
      { good_id: "g", total: 5, per_user_limit: 3 },
    ],
  ]) {
    await visit(address);
    await button(label).click();
    await fill(typed);
    await call(method, params);
    await isRefused(/somebody has changed/);
  }
  await visit("boards/b");
  await button("Edit").click();
  await fill({ "Max submissions": "3" });
  await call("UpdateBoard", { board, rewards: null });
  await confirm();
  const saved = await call("GetBoard", { board });
  assert.deepEqual([saved.max_submissions, saved.rewards], [3, null]);
});

test("a fault is told in the form's own words, and money as it was typed", async (context) => {
  const { dialog, visit, button, fill, isRefused } = await startConsole(context);
  await visit("boards");
  await button("New board").click();
  await button("Add a row").click();
  await fill({ Board: "b", "To rank": "3", Amount: "0" });
  assert.equal(await complaintOf(dialog, "Amount"), "Expected at least 1.");
  await fill({ Amount: "5" });
  await button("Add a row").click();
  await fill({ "To rank": "2", Amount: "5" });
  await isRefused(/^Nothing was changed: “Rewards”: “To rank” must rise, but 2 comes after 3\.$/);

  await visit("envelopes");
  await button("New envelope").click();
  await fill({ "Envelope id": "e", Amount: "0", Count: "3", "Min share": "5" });
  assert.equal(await complaintOf(dialog, "Amount"), "Expected at least 0.01.");
  await fill({ Amount: "10.00" });
  await isRefused(/: 10\.00 cannot make 3 shares of at least 5\.00\.$/);

  await visit("stock");
  await button("New good").click();
  await fill({ "Good id": "g", Total: "1", Currency: "长".repeat(50), Price: "1" });
  await isRefused(/^Nothing was changed: “Currency”: /);
});
