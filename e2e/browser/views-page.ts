// What the tests of forms, results, the timeline and MCP Apps share.
import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import type { JsonObject } from "../../protocol/json/json.ts";
import { type ScriptedServer, type ScriptedTool, serveTools } from "../support/scripted-tools.ts";
import { test as base } from "./inspector-page.ts";

export { expect, seriousFaults } from "./inspector-page.ts";

export const test = base.extend<{ script(tools: ScriptedTool[], resources?: JsonObject[]): Promise<ScriptedServer> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from that pattern.
  script: async ({}, use) => {
    const servers: ScriptedServer[] = [];
    await use(async (tools, resources) => {
      const server = await serveTools(tools, resources);
      servers.push(server);
      return server;
    });
    await Promise.all(servers.map((server) => server.close()));
  },
});

export function rows(page: Page, text?: string | RegExp): Locator {
  return page.getByRole("listbox", { name: "Exchanges" }).getByRole("option").filter({ hasText: text });
}

export function detail(page: Page): Locator {
  return page.getByRole("region", { name: "Exchange detail" });
}

export async function openTab(page: Page, name: string): Promise<Locator> {
  await detail(page).getByRole("tab", { name }).click();
  return detail(page).getByRole("tabpanel");
}

export async function downloaded(page: Page, act: () => Promise<void>): Promise<{ name: string; buffer: Buffer }> {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
}

export async function copied(page: Page, act: () => Promise<void>): Promise<string> {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await act();
  return page.evaluate(async () => {
    for (;;) {
      const text = await navigator.clipboard.readText();
      if (text !== "") return text;
    }
  });
}

export const text = (value: string): JsonObject => ({ type: "text", text: value });
