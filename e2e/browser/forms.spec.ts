import { expect, openTab, rows, seriousFaults, test } from "./views-page.ts";

const ORDER = {
  type: "object",
  required: ["prefix"],
  properties: {
    prefix: { type: "string" },
    order: { type: "integer", title: "Order number" },
    ship: { $ref: "#/$defs/Address" },
    lines: {
      type: "array",
      items: {
        type: "object",
        properties: { sku: { type: "string" }, sizes: { type: "array", items: { type: "integer" } } },
      },
    },
  },
  $defs: { Address: { type: "object", properties: { city: { type: "string" } } } },
};

test("the form and the JSON editor stay in step, and what is shown is what is sent", async ({ app, page, script }) => {
  await app.connect((await script([{ name: "order", inputSchema: ORDER }])).url);
  await app.pick("order", { "Order number": "9007199254740995", city: "Oslo" });
  await app.button("Add item").click();
  await app.field("sku").fill("A");
  await page.getByRole("group", { name: "sizes" }).getByRole("button", { name: "Add item" }).click();
  await app.field("sizes 1").fill("38");
  expect(await seriousFaults(page)).toEqual([]);

  await app.button("JSON").click();
  const editor = page.getByRole("textbox", { name: "Arguments as JSON" });
  const typed = (await editor.innerText()).replace(/\s/g, "");
  expect(typed).toBe(
    '{"prefix":"","order":9007199254740995,"ship":{"city":"Oslo"},"lines":[{"sku":"A","sizes":[38]}]}',
  );
  await editor.fill(typed.slice(0, -1));
  await expect(app.button("Run")).toBeDisabled();
  const edited = typed.replace("[38]", "[38,40]");
  await editor.fill(edited);
  await app.button("Form").click();
  await expect(app.field("sizes 2")).toHaveValue("40");

  await app.field("prefix").press("Enter");
  await rows(page, "tools/call").click();
  await expect(await openTab(page, "Raw")).toContainText(`"arguments":${edited}`);
});

test("server-everything gets bad input after a warning, with our _meta", async ({ app, page, peer }) => {
  await app.connect((await peer("everything", "http")).line);
  await app.pick("get-sum");
  await app.field("a").pressSequentially("two");
  await app.field("b").pressSequentially("1.05");
  await expect(page.getByText(/This breaks the schema: \/a is a string/)).toBeVisible();
  await page.getByText("_meta and time-out").click();
  await page.getByRole("textbox", { name: "_meta" }).fill('{"trace": "t1"}');
  await app.button("Run").click();
  await expect(app.result).toContainText("Tool error");
  await rows(page, "tools/call").click();
  const raw = await openTab(page, "Raw");
  await expect(raw).toContainText('"arguments":{"a":"two","b":1.05}');
  await expect(raw).toContainText('"trace":"t1"');
});

test("the time-out of one request can be changed", async ({ app, page, script }) => {
  await app.connect((await script([{ name: "silent", reply: () => new Promise(() => {}) }])).url);
  await app.pick("silent");
  await page.getByText("_meta and time-out").click();
  await app.field("Time-out (ms)").fill("50");
  await app.button("Run").click();
  await expect(app.result.getByRole("alert")).toContainText("No answer came from the server");
});
