import type { Locator, Page } from "@playwright/test";
import { closedPort } from "../support/http.ts";
import { expect, seriousFaults, test } from "./inspector-page.ts";

test("axe finds no serious fault in the Inspect view, in either theme", async ({ app, page, host }) => {
  test.slow();
  const faults: string[] = [];
  async function check(screen: string, ready: Locator): Promise<void> {
    await expect(ready).toBeVisible();
    faults.push(...(await seriousFaults(page)).map((fault) => `${screen}, ${fault}`));
  }
  await page.getByRole("button", { name: "Options" }).click();
  await check("start", page.getByLabel("Header 1 name"));
  await app.submit(`127.0.0.1:${await closedPort()}`);
  await check("failure", page.getByRole("alert"));
  await app.connect((await host()).url);
  await check("overview", page.getByText("Start with the echo tool."));
  await app.run("add", { a: "1", b: "2" });
  await check("result", app.result.getByText("Success"));
  await app.run("ask_model", { question: "Why?" });
  await check("question", app.button("Send"));
  await app.button("Decline").click();
  await app.section("Prompts");
  await app.pick("plan_trip", { country: "N" });
  await check("completion", page.getByRole("option", { name: "Norway" }));
  await app.section("Compose");
  await check("composer", page.getByRole("textbox", { name: "Message" }));
  await app.section("History");
  await check("history", page.getByRole("table"));
  await app.section("Replies");
  await check("replies", app.button("Save roots"));
  await page.keyboard.press("Control+k");
  await check("palette", page.getByRole("dialog"));
  expect(faults).toEqual([]);
});

async function tabTo(page: Page, target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab never reaches ${target}`);
}

test("the main path works by keyboard alone", async ({ app, page, host }) => {
  const { keyboard } = page;
  await expect(app.box).toBeFocused();
  await keyboard.insertText((await host()).url);
  await keyboard.press("Enter");
  await tabTo(page, app.item("echo"));
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await tabTo(page, app.field("a"));
  await keyboard.type("40");
  await tabTo(page, app.field("b"));
  await keyboard.type("2");
  await keyboard.press("Control+Enter");
  await expect(app.result).toContainText("42");

  await keyboard.press("Control+k");
  await keyboard.type("ask_na");
  await keyboard.press("Enter");
  await tabTo(page, app.button("Run"));
  await keyboard.press("Enter");
  await tabTo(page, page.getByRole("dialog").getByLabel("name", { exact: true }));
  await keyboard.type("Ada");
  await keyboard.press("Enter");
  await expect(app.result).toContainText("Hello, Ada!");
  await expect(app.button("Run")).toBeFocused();

  await tabTo(page, page.getByRole("listbox", { name: "Exchanges" }));
  await keyboard.press("End");
  await expect(page.getByRole("region", { name: "Exchange detail" })).toContainText("Hello, Ada!");

  await keyboard.press("Control+k");
  await keyboard.type("dark");
  await keyboard.press("Enter");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
