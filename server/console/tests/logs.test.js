import assert from "node:assert/strict";
import { test } from "node:test";
import { ADMIN_TOKEN, startConsole } from "./rig.js";

test("the ledger is followed, filtered, paged and downloaded", async (context) => {
  const browser = await startConsole(context);
  const { node, call, page, visit, button, fill, sees, cells } = browser;
  await visit("ledger");
  await sees("has moved yet");
  await call("SetStock", { good_id: "g", total: 2_000 });
  await sees("2,000 units");
  for (let round = 0; round < 21; round++) {
    await Promise.all(
      Array.from({ length: 50 }, () =>
        call("Reserve", { good_id: "g", quantity: 1, user_id: '=cmd("x")' }),
      ),
    );
  }
  await call("Reserve", { good_id: "g", quantity: 7, user_id: "ann" });
  await node.drained();
  await fill({ User: "ann" }, page);
  await button("Filter").click();
  await page.getByRole("link", { name: "Next" }).waitFor({ state: "detached" });
  await sees("7 units");
  assert.deepEqual(
    (await cells(page)).map((row) => row.slice(1)),
    [["Sold", "g", "ann", "7 units"]],
  );
  await fill({ Before: "2020-01-01T08:00" }, page);
  await button("Filter").click();
  await sees("Nothing matches");
  assert.match(page.url(), /until=2020-01-01T00%3A00/);

  await visit("ledger?kind=reserved");
  await page.getByRole("link", { name: "Next" }).click();
  await page.getByRole("link", { name: "Follow" }).waitFor();
  const [head, ...lines] = (await browser.download()).lines;
  assert.equal(
    head,
    '\ufeff"at","kind","target_id","period","user_id","hold_id","amount","event_id","reason","caller","currency","unit"',
  );
  assert.equal(new Set(lines).size, 1_051);
  assert.match(lines[1], /^"20.*Z","reserved","g",,"'=cmd\(""x""\)",,1,"/);
});

test("the admin log says who did what, and is filtered and downloaded", async (context) => {
  const browser = await startConsole(context, { tokens: "" });
  const { call, page, visit, sees, signIn, cells } = browser;
  await call("CreateEnvelope", { envelope_id: "gift", amount: 1_234, count: 2 });
  await assert.rejects(call("AddStock", { good_id: "ghost", units: 1 }));
  await visit("admin-log");
  await signIn(ADMIN_TOKEN);
  await sees("amount 12.34 1,234¢");
  await call("DeleteBoard", { board: "b" });
  await sees("DeleteBoard", page.locator("table"));
  await visit("admin-log?outcome=refused&caller=ops");
  assert.deepEqual(
    (await cells(page)).map((row) => row.slice(1)),
    [["ops", "127.0.0.1", "AddStock", "good_id ghostunits 1", "Refused (4)"]],
  );
  await visit("admin-log?about=GIFT");
  const [, ...lines] = (await browser.download()).lines;
  assert.match(
    lines.join("\n"),
    /^"[^"]+","ops","127.0.0.1","CreateEnvelope","\[""gift"",1234,2\]",0,$/,
  );
});
