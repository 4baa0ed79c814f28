// A real node with its own Redis and ledger, and a page of Chromium on its console.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ADMIN_TOKEN = "admin-0123456789abcdef";

const PATIENCE_MS = 60_000;

const TARGET =
  process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../../target", import.meta.url));

/** The developer's own settings could point a node at real servers. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("RANKNODE_")),
);

export async function until(what, probe) {
  for (const started = Date.now(); Date.now() - started < PATIENCE_MS; await sleep(25)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** `test.after` is given what must be stopped. `tokens` are further lines of a token file, which is then used. */
export async function startNode(test, { tokens, flags = [], program = "ranknode" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ranknode-test-"));
  const [children, socket] = [new Set(), join(folder, "redis.sock")];
  const start = (program, words) => {
    const child = spawn(program, words, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe"] });
    children.add(child.on("exit", () => children.delete(child)));
    return child;
  };
  const kill = (child) => (child.kill("SIGKILL"), once(child, "exit"));
  test.after(async () => {
    await Promise.all([...children].map(kill));
    rmSync(folder, { recursive: true });
  });

  let redis;
  const startRedis = async () => {
    rmSync(socket, { force: true });
    redis = start("redis-server", [
      "--port",
      "0",
      "--unixsocket",
      socket,
      "--appendonly",
      "yes",
      "--appendfsync",
      "no",
    ]);
    await until("Redis", () => existsSync(socket));
  };
  await startRedis();
  const setTokens = (lines) =>
    writeFileSync(join(folder, "tokens"), `admin ${ADMIN_TOKEN} name=ops\n${lines}`);
  setTokens(tokens);
  const server = start(join(TARGET, "debug", program), [
    ...["--redis", `redis+unix://${socket}`, "--ledger", `sqlite://${folder}/ledger.db`],
    ...["--listen", "0", "--http", "0", "--web", "0", "--log-format", "json"],
    ...(tokens === undefined ? flags : ["--tokens", "tokens", ...flags]),
  ]);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const listening = await until("the node", () => {
    assert.equal(server.exitCode, null, log);
    return log.match(/^.*listening on.*(?=\n)/m);
  });
  const { web: url } = JSON.parse(listening[0]);

  /** `params` may be JSON text, for an integer that a number cannot hold. */
  const call = async (method, params = {}) => {
    const headers = {
      "Content-Type": "application/json",
      ...(tokens !== undefined && { Authorization: `Bearer ${ADMIN_TOKEN}` }),
    };
    const body = typeof params === "string" ? params : JSON.stringify(params);
    const response = await fetch(`${url}/v1/${method}?string_ids=true`, {
      method: "POST",
      headers,
      body,
    });
    assert.ok(response.ok, await response.clone().text());
    return response.json();
  };
  return {
    url,
    folder,
    call,
    startRedis,
    redisCli: (...words) => execFileSync("redis-cli", ["-s", socket, ...words]),
    killRedis: () => kill(redis),
    kill: () => kill(server),
    drained: () => until("the ledger", async () => (await call("Status")).ledger_backlog === 0),
    reloadTokens: (lines) => (setTokens(lines), server.kill("SIGHUP")),
  };
}

/** The test fails if the page throws, breaks its content security policy, or asks anything but its node. */
export async function openPage(test, node, settings = {}) {
  const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ timezoneId: "Asia/Shanghai", locale: "en-GB", ...settings });
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().includes(node.url) || faults.push(request.url()));
  test.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });

  const dialog = page.getByRole("dialog");
  const button = (name, within = page) => within.getByRole("button", { name, exact: true }).first();
  const cells = (within) =>
    within
      .locator("tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  return {
    page,
    dialog,
    button,
    cells,
    region: (name) => page.getByRole("region", { name, exact: true }),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),

    /** Loads the page afresh at an address, and waits until all of it has loaded. */
    async visit(address) {
      await page.goto("about:blank");
      await page.goto(`${node.url}/#/${address}`);
      await page.waitForFunction(
        () => document.querySelector("h1, .notice") && !document.querySelector("[aria-busy]"),
      );
    },

    /** Fills the fields with these labels. */
    async fill(values, within = dialog) {
      for (const [label, value] of Object.entries(values)) {
        const input = within.getByLabel(label, { exact: true }).last();
        const isChoice = await input.evaluate((element) => element.tagName === "SELECT");
        await (isChoice ? input.selectOption(value) : input.fill(value));
      }
    },

    /** Confirms the dialog, and waits until it has closed. */
    async confirm() {
      await dialog.locator("button.primary").click();
      await dialog.waitFor({ state: "detached" });
    },

    /** Confirms the dialog, waits until it says that it has changed nothing and why, and closes it. */
    async isRefused(cause) {
      await dialog.locator("button.primary").click();
      const said = dialog.getByRole("alert").getByText("Nothing was changed");
      assert.match(await said.textContent(), cause);
      await button("Close", dialog).click();
    },

    /** Waits until the first cells of a table's rows are these. */
    async showsRows(within, expected) {
      const shown = async () =>
        (await cells(within)).map((row, index) => row.slice(0, expected[index]?.length));
      await until(
        "the rows",
        async () => JSON.stringify(await shown()) === JSON.stringify(expected),
      ).catch(() => {});
      assert.deepEqual(await shown(), expected);
    },

    async download() {
      const saved = page.waitForEvent("download");
      await button("Download CSV").click();
      const file = await saved;
      const lines = readFileSync(await file.path(), "utf8")
        .trimEnd()
        .split("\r\n");
      return { name: file.suggestedFilename(), lines };
    },

    async signIn(token) {
      await page.getByLabel("Token", { exact: true }).fill(token);
      await page.keyboard.press("Enter");
    },
  };
}

export async function startConsole(test, settings) {
  const node = await startNode(test, settings);
  return { node, call: node.call, ...(await openPage(test, node)) };
}
