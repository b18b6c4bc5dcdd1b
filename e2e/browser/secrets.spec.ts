// Every secret here has "hush" in it.
import type { Page } from "@playwright/test";
import { LEAKY_SERVER } from "../secrets/planted.ts";
import type { InspectorPage } from "./inspector-page.ts";
import { copied, downloaded, expect, rows, test } from "./views-page.ts";

const leaky = (...words: string[]): string => [`"${process.execPath}"`, `"${LEAKY_SERVER}"`, ...words].join(" ");

function expectMasked(what: string, text: string): void {
  expect.soft(text.match(/.{0,60}hush.{0,20}/g), what).toBeNull();
  expect.soft(text, what).toMatch(/REDACTED-\d|\$\{input:/);
}

async function saved(page: Page, act: () => Promise<void>): Promise<string> {
  return String((await downloaded(page, act)).buffer);
}

/** The items of a menu, as the page has them now, so that a new one is tried too. */
async function itemsOf(app: InspectorPage, menu: string): Promise<RegExp[]> {
  await app.button(menu).click();
  await expect(app.page.getByRole("menuitem").first()).toBeVisible();
  const labels = await app.page.getByRole("menuitem").allInnerTexts();
  await app.page.keyboard.press("Escape");
  return labels.filter((label) => !label.includes("with secrets")).map((label) => new RegExp(`^${label.trim()}$`));
}

async function pick(app: InspectorPage, menu: string, item: RegExp): Promise<void> {
  await app.button(menu).click();
  await app.page.getByRole("menuitem", { name: item }).click();
}

const exportedRecording = (app: InspectorPage): Promise<string> =>
  saved(app.page, () => pick(app, "Export and import", /^Export recording$/));

test("no secret leaves by an export, the clipboard or the browser's store", async ({ app, page }) => {
  await app.connect(leaky("--api-key", "hush-earlier-1"));
  await app.connect(leaky("--api-key", "hush-option-1", "hush-earlier-1"));
  await app.run("login", { password: `hush "a'<&> 1` });
  await expect(app.result).toContainText("hush-option-1");

  expectMasked("the recording", await exportedRecording(app));
  expectMasked(
    "the result",
    await copied(page, () => app.result.getByRole("button", { name: /^Copy/ }).first().click()),
  );
  await rows(page, /tools\/call/).click();
  for (const item of await itemsOf(app, "Copy as a command")) {
    expectMasked(item.source, await copied(page, () => pick(app, "Copy as a command", item)));
  }
  await app.button("Save request").click();
  await app.menu("Settings", "Export workspace");
  expectMasked(
    "the workspace",
    await saved(page, () => page.getByRole("dialog").getByRole("button", { name: "Export" }).click()),
  );
  expectMasked("the store", JSON.stringify(await page.context().storageState({ indexedDB: true })));

  await page.getByRole("link", { name: "Conformance" }).click();
  await page.getByRole("combobox", { name: "Revision" }).selectOption("2025-11-25");
  await app.button("Run check").click();
  await expect(app.button("Export")).toBeVisible({ timeout: 60_000 });
  for (const item of await itemsOf(app, "Export")) {
    const report = await saved(page, () => pick(app, "Export", item));
    expect.soft(report.match(/.{0,60}hush.{0,20}/g), item.source).toBeNull();
  }
  await page.getByRole("tab", { name: "Traffic" }).click();
  expectMasked("the check's traffic", await exportedRecording(app));
});

test("a secret that only a large result names is masked in a later one", async ({ app, page, script }) => {
  const saying = (text: string) => () => ({ content: [{ type: "text", text }] });
  const server = await script([
    { name: "large", reply: saying(`${"word ".repeat(200_000)}password="hush-large-1"`) },
    { name: "small", reply: saying("It was hush-large-1.") },
  ]);
  await app.connect(server.url);
  await app.run("large");
  await expect(app.result).toContainText("word");
  await app.run("small");
  await expect(app.result).toContainText("hush-large-1");
  const copy = () => copied(page, () => app.result.getByRole("button", { name: /^Cop/ }).first().click());
  await expect.poll(copy).toMatch(/It was REDACTED-\d/);
});

test("a mock of a server holds none of its secrets", async ({ app, page }) => {
  await app.connect(leaky("--api-key", "hush-option-1"));
  await app.menu("More for this server", "Mock this server");
  const mock = await saved(page, () => app.button("Download the mock file").click());
  expectMasked("the mock", mock);
  expect(mock.match(/uri: "?postgres:/g)).toHaveLength(1);
});

test("after a reload, a path is still a path, and a call is not repeated without its password", async ({
  app,
  page,
}) => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: It is a placeholder of the page.
  await app.submit(leaky("${PROJECT_DIR}"));
  const answer = async (): Promise<void> => {
    await page.getByLabel("PROJECT_DIR", { exact: true }).fill("/srv/shop-2024");
    await app.button("Continue").click();
    await app.isConnected();
  };
  await answer();
  await app.run("login", { password: "hush-typed-1", path: "/srv/shop-2024/orders/1.json" });
  await expect(app.result).toContainText("you sent hush-typed-1");
  const stored = async (): Promise<string> => JSON.stringify(await page.context().storageState({ indexedDB: true }));
  await expect.poll(stored).toContain("tools/call");
  await page.reload();
  await answer();
  await expect(app.field("path")).toHaveValue("/srv/shop-2024/orders/1.json");
  await expect(app.field("password")).toHaveValue("");
  await app.section("History");
  await app.button("Run again").click();
  await expect(page.getByText("This request had a secret")).toBeVisible();
  await expect(app.timeline).not.toContainText("tools/call");
});
