import assert from "node:assert/strict";
import { test } from "node:test";
import { execSync } from "node:child_process";
import { ADMIN_TOKEN, startConsole } from "./rig.js";

test("every method has a form with a field for each parameter and option", async (context) => {
  const { call, page, visit } = await startConsole(context);
  await visit("methods");
  for (const { name, params } of await call("ListMethods")) {
    await page.evaluate((address) => (location.hash = address), `#/methods/${name}`);
    await page.getByRole("heading", { name: new RegExp(`^${name}\\b`) }).waitFor();
    const names = params.flatMap((param) =>
      param.optional ? Object.keys(param.schema.properties) : param.name,
    );
    assert.deepEqual(await page.locator(".field-head label").allTextContents(), names);
  }
});

test("the form, its curl command and its nc command make the same call", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, signIn, region } = await startConsole(
    context,
    { tokens: "" },
  );
  const [id, name] = ["76561198000000001", String.raw`O'Neil \n "$(false)" 玩家`];
  await visit("methods/SetPlayer");
  await signIn(ADMIN_TOKEN);
  await fill({ player_id: id, player_name: name, lv: "7" }, page);
  await button("Send").click();
  assert.equal(await call("GetPlayer", { player_id: id }), null);
  await confirm();
  await sees(id, region("Reply"));
  const made = await call("GetPlayer", { player_id: id });
  assert.deepEqual([made.player_name, made.lv], [name, 7]);

  const commands = await region("From a shell").locator("pre").allTextContents();
  assert.equal(commands.length, 2);
  for (const command of commands) {
    assert.ok(!command.includes(ADMIN_TOKEN));
    await call("DeletePlayer", { player_id: id });
    const env = { ...process.env, RANKNODE_TOKEN: ADMIN_TOKEN, no_proxy: "*" };
    execSync(command, { env, stdio: "pipe" });
    assert.deepEqual(await call("GetPlayer", { player_id: id }), made, command);
  }
});

test("a read is sent at once, a refusal has its errorcode, and an option can be removed", async (context) => {
  const { call, page, visit, button, fill, confirm, sees, region } = await startConsole(context);
  await visit("methods/GetRanks");
  await fill({ board: "b", members: "ann, bob" }, page);
  await button("Send").click();
  await sees("errorcode 4", region("Reply"));
  await call("CreateBoard", { board: "b", max_submissions: 2 });
  await call("SubmitScore", { board: "b", member: "bob", score: 5 });
  await button("Send").click();
  await sees('"member": "bob"', region("Reply"));
  await visit("methods/UpdateBoard");
  await fill({ board: "b" }, page);
  await page.getByLabel("remove max_submissions").check();
  await button("Send").click();
  await confirm();
  assert.equal((await call("GetBoard", { board: "b" })).max_submissions, null);
});

test("a method of a team's own has a form, and a row in that of Atomic", async (context) => {
  const { page, visit, button, fill, confirm, sees, region } = await startConsole(context, {
    program: "check-in",
  });
  await visit("methods");
  await page.getByRole("link", { name: "EnterLobby" }).click();
  await fill({ player_id: "76561198000000001" }, page);
  await button("Send").click();
  await confirm();
  await sees('"76561198000000001"', region("Reply"));

  await visit("methods/Atomic");
  await button("Add a row").click();
  await page.getByLabel("func name").fill("ExtendStreak");
  await page.getByLabel("params").fill("[4]");
  await button("Send").click();
  await confirm();
  await sees('"days": 1', region("Reply"));
});
