import { type Browser, chromium } from "@playwright/test";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CHROMIUM_ARGS, findChromium } from "../../scripts/find-chromium.mjs";
import { PYTHON_PEERS, startPeer } from "../peers/index.ts";
import { type RunningCli, startInspector } from "../support/cli.ts";

let browser: Browser;
let inspector: RunningCli;

beforeAll(async () => {
  inspector = await startInspector();
  browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS });
}, 120_000);

afterAll(() => Promise.all([browser?.close(), inspector?.stop()]), 120_000);

test.each(PYTHON_PEERS)("the inspector lists and calls a tool of %s over %s", async (name, transport) => {
  const peer = await startPeer(name, transport);
  onTestFinished(peer.stop);
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(inspector.url);
  await page.getByRole("textbox", { name: "URL or command" }).fill(peer.line);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "echo", exact: true }).click();
  await page.getByRole("form", { name: "Request" }).getByRole("textbox").fill("hello there");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const result = await page.getByRole("region", { name: "Result", exact: true }).innerText();
  expect(result).toContain("Success");
  expect(result).toContain("hello there");
  await page.close();
});
