import type { Locator } from "@playwright/test";
import { createServer } from "../../mock-server/server.ts";
import { expect, type InspectorPage, test } from "./inspector-page.ts";

const question = (app: InspectorPage): Locator => app.page.getByRole("dialog", { name: "The server asks" });
const completions = (app: InspectorPage): Locator => app.page.getByRole("listbox", { name: "Completions" });

for (const Revision of ["2025-11-25", "2026-07-28"]) {
  test.describe(`on the reference server, in ${Revision}`, () => {
    test.beforeEach(async ({ app, host }) => app.connect((await host()).url, { Revision }));

    test("resources, templates, prompts, subscriptions and lists that refresh", async ({ app, page }) => {
      await app.section("Resources");
      await app.pick("weather://{country}/{city}", { country: "Nor" });
      await completions(app).getByRole("option", { name: "Norway" }).click();
      await app.field("city").focus();
      await expect(completions(app).getByRole("option")).toHaveText(["Bergen", "Oslo", "Tromsø"]);
      for (const key of ["ArrowUp", "Enter", "Enter"]) await page.keyboard.press(key);
      await expect(app.result).toContainText("Tromsø, Norway");

      await app.pick("note://shopping");
      await expect(app.result).toContainText("Milk");
      await page.getByLabel("Subscribe").check();
      await app.section("Tools");
      await app.run("write_note", { name: "shopping", text: "Lemons" });
      await app.result.getByRole("button", { name: /shopping/ }).click();
      await expect(app.result).toContainText("Lemons");
      await expect(page.getByText("1 update", { exact: true })).toBeVisible();

      await app.section("Tools");
      await app.run("toggle_dice");
      await expect(app.item("roll_dice")).toBeVisible();
      await expect(page.getByText("added roll_dice.")).toBeVisible();
      await app.section("Prompts");
      await expect(app.item("dice_game")).toBeVisible();
      await app.run("plan_trip", { country: "Peru", city: "Lima" });
      await expect(app.result).toContainText("Plan three days in Lima, Peru.");
    });

    test("log levels, progress with Cancel, and tasks", async ({ app, page }) => {
      await page.getByLabel("Log level").selectOption("debug");
      await app.run("count", { to: "1000", delayMs: "50" });
      await expect(page.getByText(/\d+ of 1000 · Counted/)).toBeVisible();
      await expect(app.timeline).toContainText("notifications/message");
      await app.button("Cancel").click();
      await expect(app.result).toContainText("Cancelled");

      await app.pick("brew", { seconds: "300" });
      if (Revision === "2025-11-25") await page.getByLabel("As a task").check();
      await app.button("Run").click();
      await expect(page.getByText("Task working")).toBeVisible();
      await app.section("Tasks");
      await app.button("Cancel task").click();
      await expect(page.getByRole("table", { name: "Tasks" })).toContainText("cancelled");
    });

    test("elicitation, sampling and roots are answered by the user, then by a saved reply", async ({ app, page }) => {
      await app.run("ask_name");
      await question(app).getByRole("button", { name: "Decline" }).click();
      await expect(app.result).toContainText("No name was given (decline).");
      await app.button("Run").click();
      await question(app).getByLabel("name", { exact: true }).fill("Ada");
      await question(app).getByLabel("Save this reply").check();
      await page.keyboard.press("Control+Enter");
      await expect(app.result).toContainText("Hello, Ada!");

      await app.run("ask_model", { question: "Why?" });
      await expect(question(app)).toContainText("Why?");
      await question(app).getByRole("textbox", { name: "Reply" }).fill("Because.");
      await question(app).getByLabel("Save this reply").check();
      await app.button("Send").click();
      await expect(app.result).toContainText("says: Because.");

      await app.section("Replies");
      await page.getByLabel("Ask me each time").check();
      await app.section("Tools");
      await app.run("list_roots");
      await question(app).getByLabel("Root 1 URI").fill("file:///shop");
      await question(app).getByLabel("Save this reply").check();
      await app.button("Send").click();
      await expect(app.result).toContainText("file:///shop");

      await page.reload();
      for (const [tool, answer] of [
        ["ask_name", "Hello, Ada!"],
        ["ask_model", "Because."],
        ["list_roots", "file:///shop"],
      ] as const) {
        await app.run(tool);
        await expect(app.result).toContainText(answer);
      }
    });

    test("the composer resends an edited request, and sends what is not JSON", async ({ app, page }) => {
      await app.run("echo", { message: "first" });
      await app.button("Show in the timeline").click();
      await app.button("Edit and resend").click();
      const message = page.getByRole("textbox", { name: "Message" });
      await message.getByText('"first"').click();
      for (const key of ["End", "ArrowLeft"]) await page.keyboard.press(key);
      await page.keyboard.insertText(" and second");
      await page.keyboard.press("Control+Enter");
      await expect(app.result).toContainText("HTTP 200");
      await expect(app.result).toContainText("first and second");

      await message.fill('{"jsonrpc": ');
      await app.button("Run").click();
      await expect(app.result).toContainText("HTTP 400");
      await expect(app.result).toContainText("-32700");

      await page.getByLabel("Start from a method").selectOption("prompts/list");
      await app.button("Run").click();
      await expect(app.result).toContainText("plan_trip");
    });
  });
}

test("the features of server-everything work", async ({ app, page, peer }) => {
  await app.connect((await peer("everything", "http")).line);
  await app.run("trigger-sampling-request", { prompt: "Say hi" });
  await question(app).getByRole("textbox", { name: "Reply" }).fill("Hi from a person");
  await app.button("Send").click();
  await expect(app.result).toContainText("Hi from a person");

  await app.run("trigger-elicitation-request");
  await question(app).getByRole("textbox").first().fill("Ada Lovelace");
  await app.button("Accept").click();
  await expect(app.result).toContainText("Ada Lovelace");

  await app.run("trigger-long-running-operation", { duration: "60", steps: "600" });
  await expect(page.getByText(/^\d+ of 600$/)).toBeVisible();
  await app.button("Cancel").click();
  await expect(app.result).toContainText("Cancelled");

  await app.run("simulate-research-query", { topic: "tea" });
  await expect(page.getByText("Task working")).toBeVisible();

  await app.section("Replies");
  await page.getByLabel("Root 1 URI").fill("file:///garden");
  await app.button("Save roots").click();

  await app.section("Prompts");
  await app.pick("completable-prompt", { department: "Eng" });
  await completions(app).getByRole("option", { name: "Engineering" }).click();
  await app.field("name").focus();
  await completions(app).getByRole("option", { name: "Alice" }).click();
  await app.button("Run").click();
  await expect(app.result).toContainText("Alice");

  await app.section("Resources");
  await app.run("demo://resource/dynamic/text/{resourceId}", { resourceId: "7" });
  await expect(app.result).toContainText("Resource 7");
  await page.getByRole("link", { name: "demo://resource/dynamic/text/7" }).click();
  await page.getByLabel("Subscribe").check();
  await app.section("Tools");
  await app.run("toggle-subscriber-updates");
  await app.run("get-roots-list");
  await expect(app.result).toContainText("file:///garden");
  await app.section("Resources");
  await expect(page.getByText(/^[1-9]\d* updates?$/)).toBeVisible();

  await app.section("Tasks");
  await app.button("Show result").click();
  await expect(app.result).toContainText("Research Report: tea");
});

test("over stdio the composer sends its JSON as one line, with a new id each time", async ({ app, page, peer }) => {
  await app.connect((await peer("sdk-v1", "stdio")).line);
  await app.section("Compose");
  await page.getByLabel("Start from a method").selectOption("ping");
  const message = page.getByRole("textbox", { name: "Message" });
  await expect(message).toContainText("ping");
  const { id } = JSON.parse(await message.innerText());
  await app.button("Run").click();
  await expect(app.result).toContainText(new RegExp(`id\\W+${id}`));
  expect(JSON.parse(await message.innerText()).id).toBeGreaterThan(id);
});

test("2,000 tools are listed and searched, with few in the document", async ({ app, page, host }) => {
  const server = createServer({ name: "many", version: "1" }, { pageSize: 500 });
  for (let number = 1; number <= 2000; number++) server.tool(`tool_${number}`, {}, () => `I am ${number}`);
  await app.connect((await host(server)).url);
  await expect(page.getByRole("link", { name: "Tools 2,000" })).toBeVisible();
  expect(await page.getByRole("list", { name: "Tools" }).getByRole("link").count()).toBeLessThan(150);
  await app.item("tool_1").press("End");
  await expect(app.item("tool_2000")).toBeFocused();
  await page.getByRole("searchbox", { name: "Search tools" }).fill("_1777");
  await app.run("tool_1777");
  await expect(app.result).toContainText("I am 1777");
});

test("markup, javascript: links and fields of the wrong type stay inert", async ({ app, page, host }) => {
  const markup = '<img src=x onerror="document.title=1"> [a link](javascript:void(0))';
  const wrong = { name: "wrong", title: {}, description: { a: 1 }, inputSchema: null, annotations: 7 };
  const server = createServer({ name: markup, version: markup, websiteUrl: "javascript:void(0)" })
    .instructions(markup)
    .tool(
      "ask",
      {},
      async (_, call) => (await call.elicit({ mode: "url", message: markup, url: "javascript:void(0)" })).action,
    )
    .method("tools/list", () => ({
      tools: [{ name: "ask", title: markup, description: markup, inputSchema: { type: "object" } }, wrong, {}],
    }));
  const live = page.locator('main img[src="x"], a[href^="javascript"]');
  await app.connect((await host(server)).url);
  await expect(page.getByRole("heading", { name: markup })).toBeVisible();
  await expect(page.getByText("Entries without a name are left out: 1.")).toBeVisible();
  await expect(live).toHaveCount(0);

  await app.pick("wrong");
  await app.run("ask");
  await expect(question(app)).toContainText(markup);
  await expect(app.button("Open and accept")).toBeDisabled();
  await expect(live).toHaveCount(0);
});
