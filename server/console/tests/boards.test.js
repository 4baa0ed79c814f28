import assert from "node:assert/strict";
import { test } from "node:test";
import { startConsole } from "./rig.js";

test("a board is made with its periods previewed, and edited", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees, showsRows, region } =
    await startConsole(context);
  await visit("boards");
  await button("New board").click();
  await fill({ Board: " cup/2099? ", Period: "weekly", Every: "2" });
  await sees("Every needs “Starts at”", dialog);
  // New York's clocks go forward on 8 March.
  await fill({
    "Time zone": "America/New_York",
    "Starts at": "2099-03-01T20:00",
    Metadata: '{"id": 76561198000000001}',
  });
  await showsRows(dialog, [
    ["2099-03-01", "1 Mar 2099, 20:00:00 GMT+8", "15 Mar 2099, 19:00:00 GMT+8"],
    ["2099-03-15"],
    ["2099-03-29"],
  ]);
  await button("Add a row").click();
  await fill({ "To rank": "3", Amount: "1,000" });
  await confirm();
  await sees("Ranks 1–3: 1,000", region("Rules"));
  await sees("76561198000000001", region("Rules"));
  const made = await call("GetBoard", { board: "cup/2099?" });
  assert.deepEqual([made.starts_at, made.every], ["2099-03-01T12:00:00Z", 2]);

  await page.reload();
  await button("Edit").click();
  await fill({ "Ends at": "2099-03-20T00:00", "Past periods kept": "1" });
  await showsRows(dialog, [
    ["2099-03-01"],
    ["2099-03-15", "15 Mar 2099, 19:00:00 GMT+8", "20 Mar 2099, 00:00:00 GMT+8"],
  ]);
  await sees("Older periods will be deleted", dialog);
  await button("Remove", dialog).click();
  await confirm();
  const { calls } = await call("ListAdminCalls");
  assert.deepEqual(calls[0].params[1], {
    ends_at: "2099-03-19T16:00:00.000Z",
    keep: 1,
    rewards: null,
  });
});

test("standings are live, by period and by group, and a period is finalized", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, showsRows } = await startConsole(context);
  const standings = page.getByRole("region", { name: "Standings" });
  const at = new Date(Date.now() - 3 * 86_400_000);
  await call("CreateBoard", {
    board: "b",
    period: "daily",
    group_size: 2,
    starts_at: new Date(at - 43_200_000),
  });
  for (const [score, member] of ["ann", "bob", "cy"].entries())
    await call("SubmitScore", { board: "b", member, score, at });
  await visit("boards/b");
  await sees("Nobody has a score");
  await call("SubmitScore", { board: "b", member: "dee", score: 12_345 });
  await showsRows(standings, [["1", "dee", "12,345"]]);
  const { period } = (await call("ListPeriods", { board: "b" }))[1];
  await page.getByLabel("Period").selectOption(period);
  await showsRows(standings, [
    ["1", "bob"],
    ["2", "ann"],
  ]);
  await fill({ Group: "9" }, page);
  await page.keyboard.press("Enter");
  await sees("There is no group 9");
  await fill({ Group: "２" }, page);
  await page.keyboard.press("Enter");
  await showsRows(standings, [["1", "cy"]]);
  await page.reload();
  await sees("group 2 of 2");
  await button("Finalize period").click();
  await confirm();
  await sees("It is final");
  await button("Remove").waitFor({ state: "detached" });
});

test("a member is found, banned, let back and removed, and the board is ended", async (context) => {
  const { call, page, dialog, visit, button, fill, confirm, sees, showsRows, region, cells } =
    await startConsole(context);
  await call("CreateBoard", { board: "b" });
  for (let score = 1; score <= 60; score++)
    await call("SubmitScore", { board: "b", member: `m${score}`, score });
  await visit("boards/b?from=60");
  await showsRows(region("Standings"), [["60", "m1"]]);
  await fill({ "Find a member": "m7 " }, page);
  await button("Show").click();
  const found = page.locator("tr[aria-current]");
  await sees("54", found);
  assert.equal((await cells(region("Standings"))).length, 11);
  await button("Ban", found).click();
  await confirm();
  await sees("m7 is banned from this board");
  await button("Lift ban").click();
  await confirm();
  await button("Remove", found).click();
  await sees("This cannot be undone", dialog);
  await button("Cancel", dialog).click();
  assert.equal((await call("GetRanks", { board: "b", members: ["m7"] })).entries.length, 1);
  await button("Remove", found).click();
  await confirm();
  await sees("m7 has no rank");
  await button("Finalize board").click();
  await confirm();
  assert.equal((await call("GetBoard", { board: "b" })).final, true);
  await button("Delete").click();
  await confirm();
  await sees("only the level ranking");
});

test("the level curve takes a list or a pasted column", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, showsRows } = await startConsole(context);
  for (const Steps of ["100,1000", "100, 1000", "100 1000", "100\r\n1000\r\n", "１００，1000"]) {
    await call("SetLevelCurve", { steps: null });
    await visit("level-curve");
    await button("Edit").click();
    await fill({ Steps });
    await confirm();
    assert.deepEqual(await call("GetLevelCurve"), [100, 1_000], Steps);
  }
  await showsRows(page, [
    ["2", "100", "100"],
    ["3", "1,000", "1,100"],
  ]);
  await button("Edit").click();
  for (const Steps of [
    "100,200\n300,400",
    "100,150, 400",
    "1,000",
    "1,500",
    "1 500, 2 500",
    "1 500\n2 500",
  ]) {
    await fill({ Steps });
    await sees("no commas or spaces inside them", page.locator(".preview"));
    await fill({ Steps: "7" });
    await sees("Steps: 7");
  }
  await fill({ Steps: "" });
  await confirm();
  await sees("Every level takes 100 exp");
});

test("a team's score is corrected past the threshold, and is not shown as a user's", async (context) => {
  const { call, node, visit, button, fill, confirm, sees, showsRows, region, cells } =
    await startConsole(context);
  const rewards = [{ to_rank: 1, amount: 500 }];
  await call("CreateBoard", { board: "b", members: "teams", rewards, reward_threshold: 10 });
  await call("CreateBoard", { board: "solo", rewards });
  for (const board of ["b", "solo"]) await call("SubmitScore", { board, member: "1501", score: 9 });
  await visit("boards/b");
  await sees("Worst score that wins10", region("Rules"));
  assert.doesNotMatch(await region("Standings").textContent(), /500/);
  await button("Correct").click();
  await fill({ Score: "10" });
  await confirm();
  await sees("The score is set to 10. It has rank 1.");
  await showsRows(region("Standings"), [["1", "1501", "10", "500"]]);
  for (const board of ["b", "solo"]) await call("FinalizeBoard", { board });
  await node.drained();
  await visit("users/1501");
  await showsRows(region("Standings"), [["solo"]]);
  await sees("solo", region("Prizes"));
  assert.equal((await cells(region("Prizes"))).length, 1);
});
