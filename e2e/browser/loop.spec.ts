// The daily loop: change the server, restart it, run the same call.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "@playwright/test";
import { createServer, type Server } from "../../mock-server/server.ts";
import { CLI } from "../support/cli.ts";
import { tempFile } from "../support/files.ts";
import { expect, InspectorPage, test } from "./inspector-page.ts";

test("several servers are open at once, each with its own timeline and drafts", async ({ app, page, host, peer }) => {
  const tabs = page.getByRole("navigation", { name: "Servers" });
  await app.connect((await host()).url);
  await app.run("add", { a: "2", b: "3" });
  await app.pick("echo", { message: "for ours" });
  await tabs.getByRole("link", { name: "New" }).click();
  await app.connect((await peer("everything", "http")).line);
  await app.pick("echo");
  await expect(app.field("message")).toHaveValue("");
  await expect(app.timeline).toContainText("tools/list");
  await expect(app.timeline).not.toContainText("tools/call");

  await tabs.getByRole("link", { name: "mcpscope reference" }).click();
  await expect(app.field("message")).toHaveValue("for ours");
  await expect(app.timeline).toContainText("tools/call");
  await app.button("Disconnect").click();
  await expect(app.status).toContainText("Not connected");
  await expect(app.timeline).toContainText("tools/call");

  await app.button("Close mcpscope reference server").click();
  await app.isConnected();
  await tabs.getByRole("link", { name: "New" }).click();
  await app.button("Connect to mcpscope reference server").click();
  await app.pick("echo");
  await expect(app.field("message")).toHaveValue("for ours");
});

test("Back and reload keep the place, the drafts and the history; a link to it starts nothing", async ({
  app,
  page,
  peer,
}) => {
  await app.connect((await peer("everything", "stdio")).line);
  await app.run("echo", { message: "kept" });
  await expect(app.result).toContainText("Echo: kept");
  await app.field("message").fill("changed since");
  await app.pick("get-sum");
  await page.goBack();
  await expect(app.field("message")).toHaveValue("changed since");
  await page.reload();
  await expect(app.field("message")).toHaveValue("changed since");
  await app.section("History");
  await app.button("Run again").click();
  await expect(app.result).toContainText("Echo: kept");

  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address);
  await expect(app.status).toContainText("Not connected");
  await expect(app.timeline).toContainText("No traffic yet");
});

const mockFile = (greeting: string, other: string): string =>
  JSON.stringify({
    name: "shop",
    tools: [
      {
        name: "greet",
        description: `Says ${greeting}`,
        inputSchema: { type: "object", properties: { who: { type: "string" } }, required: ["who"] },
        responses: [{ text: `${greeting}, {{who}}` }],
      },
      { name: other, responses: [{ text: "ok" }] },
    ],
  });

test("one key restarts a command, as does --watch, and the page says which tools changed", async ({ page, launch }) => {
  const app = new InspectorPage(page);
  const file = tempFile("shop.json", mockFile("Hello", "old_tool"));
  const watched = tempFile("source.txt", "1");
  // A copy, since `serve` would follow changes to the file by itself.
  const script = tempFile(
    "start.cjs",
    `const copy = ${JSON.stringify(join(dirname(file), "copy"))} + process.pid + ".json";
     require("node:fs").copyFileSync(${JSON.stringify(file)}, copy);
     const [node, ...cli] = ${JSON.stringify(CLI)};
     require("node:child_process").spawn(node, [...cli, "serve", copy, "--stdio"], { stdio: "inherit" });`,
  );
  await page.goto((await launch(["--watch", dirname(watched), "--", process.execPath, script])).url);
  await app.run("greet", { who: "Ada" });
  await expect(app.result).toContainText("Hello, Ada");

  writeFileSync(file, mockFile("Howdy", "new_tool"));
  await page.keyboard.press("F2");
  await page.keyboard.press("Control+Enter");
  await expect(app.result).toContainText("Howdy, Ada");
  await expect(page.getByText("added new_tool; changed greet; removed old_tool")).toBeVisible();
  await app.button("Show what changed").click();
  await expect(page.getByRole("dialog")).toContainText(/Says Hello.*Says Howdy/s);
  await page.keyboard.press("Escape");

  writeFileSync(file, mockFile("Howdy", "newer_tool"));
  writeFileSync(watched, "2");
  await expect(page.getByText("added newer_tool; removed new_tool")).toBeVisible();
  await expect(app.field("who")).toHaveValue("Ada");
});

test("reconnecting lists the tools once", async ({ app, page, host }) => {
  let listed = 0;
  const server = shop("Hello").method("tools/list", () => ({
    tools: [{ name: `listing_${++listed}`, inputSchema: { type: "object" } }],
    ttlMs: 0,
  }));
  await page.clock.install();
  await app.connect((await host(server)).url);
  await expect(app.item("listing_1")).toBeVisible();
  await page.clock.setSystemTime(Date.now() + 60_000);
  await page.keyboard.press("F2");
  await expect(page.getByText("added listing_2; removed listing_1")).toBeVisible();
  expect(listed).toBe(2);
});

function shop(greeting: string): Server {
  const input = { type: "object", properties: { who: { type: "string" } }, required: ["who"] } as const;
  return createServer({ name: "shop", version: "1" }).tool(
    "greet",
    { description: greeting, input },
    ({ who }) => `${greeting}, ${who}`,
  );
}

for (const [path, Revision, Route] of [
  ["/mcp", "2026-07-28", "relay"],
  ["/mcp", "2025-11-25", "direct"],
  ["/sse", "2024-11-05", "relay"],
] as const) {
  test(`an HTTP server that comes back is reconnected (${Revision}, ${Route})`, async ({ app, page, host }) => {
    const first = await host(shop("Hello"));
    await app.connect(first.origin + path, { Revision, Route });
    await app.pick("greet", { who: "Ada" });
    await first.close();
    await expect(app.status).toContainText("Lost");
    await host(shop("Howdy"), { port: first.port });
    await expect(page.getByText("changed greet")).toBeVisible();
    await app.button("Run").click();
    await expect(app.result).toContainText("Howdy, Ada");
  });
}

test("a command that dies says so, and a rough server's faults cost no more than that", async ({ app, page, peer }) => {
  await app.connect((await peer("rough", "stdio")).line);
  await app.pick("echo", { message: "again" });
  await page.getByLabel("Log level").selectOption("debug");
  await expect(page.getByRole("alert").filter({ hasText: "The connection was lost" })).toContainText("exited");
  await page.keyboard.press("F2");
  await app.button("Run").click();
  await expect(app.result).toContainText("again");
});

async function exportWorkspace(app: InspectorPage, includeSecrets: boolean): Promise<string> {
  await app.menu("Settings", "Export workspace");
  await app.page.getByLabel("Include secrets").setChecked(includeSecrets);
  const download = app.page.waitForEvent("download");
  await app.page.getByRole("dialog").getByRole("button", { name: "Export" }).click();
  return readFileSync(await (await download).path(), "utf8");
}

function browserStorage(page: Page): Promise<string> {
  return page.context().storageState({ indexedDB: true }).then(JSON.stringify);
}

test("secrets are kept and exported only on request, and a workspace is imported", async ({
  app,
  page,
  host,
  staticSite,
}) => {
  const token = "tok-5b1e9d40";
  const sent = new Set<string | null>();
  const { url } = await host(shop("Hello"), {
    wrap: (handler) => (request) => {
      if (request.method === "POST") sent.add(request.headers.get("authorization"));
      return handler(request);
    },
  });
  await app.box.fill(url);
  await page.getByRole("button", { name: "Options" }).click();
  await page.getByLabel("Header 1 name").fill("Authorization");
  await page.getByLabel("Header 1 value").fill(`Bearer ${token}`);
  await app.button("Connect").click();
  await app.pick("greet", { who: "Grace" });
  await expect.poll(() => browserStorage(page)).toContain("Grace");
  expect(await browserStorage(page)).not.toContain(token);
  expect(await exportWorkspace(app, false)).not.toContain(token);
  await app.menu("Settings", "Dark theme");
  const withSecrets = await exportWorkspace(app, true);

  await page.reload();
  await page.getByLabel("Authorization", { exact: true }).fill(token);
  await page.getByLabel("Keep in this browser").check();
  await app.button("Continue").click();
  await expect.poll(() => browserStorage(page)).toContain(token);
  await page.reload();
  await app.isConnected();
  expect(await exportWorkspace(app, false)).not.toContain(token);

  // Another origin has a store of its own.
  await page.goto(staticSite.url);
  await app.menu("Settings", "Light theme");
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
  const chooser = page.waitForEvent("filechooser");
  await app.menu("Settings", "Import workspace");
  await (await chooser).setFiles(tempFile("workspace.json", withSecrets));
  expect(await asked).toContain("theme");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
  await app.button("Connect to shop").click();
  await app.run("greet");
  await expect(app.result).toContainText("Hello, Grace");
  expect([...sent]).toEqual([`Bearer ${token}`]);
});
