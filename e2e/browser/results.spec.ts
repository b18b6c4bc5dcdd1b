import { copied, downloaded, expect, rows, seriousFaults, test, text } from "./views-page.ts";

test("every content type of the reference server is shown, and a link can be followed", async ({ app, page, host }) => {
  await app.connect((await host()).url);
  await app.run("show_content");
  await expect(app.result.getByRole("status")).toHaveText(/Success.*\d ms · [\d.]+ k?B/);
  await expect(app.result.getByRole("img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(app.result.locator("audio")).not.toHaveJSProperty("readyState", 0);
  await expect(app.result).toContainText(/weather:\/\/Norway\/Oslo.*Snow in Oslo/);
  expect(await seriousFaults(page)).toEqual([]);
  const image = await downloaded(page, () => app.button("Download the image").click());
  expect([image.name, image.buffer.toString("latin1", 1, 4)]).toEqual(["image.png", "PNG"]);
  await app.result.getByRole("button", { name: /^Read / }).click();
  await expect(rows(page, "resources/read")).toContainText("ok");
});

test("server-everything's image and structured content are shown and checked", async ({ app, peer }) => {
  await app.connect((await peer("everything", "http")).line);
  await app.run("get-tiny-image");
  await expect(app.result.getByRole("img")).toHaveJSProperty("naturalWidth", 20);
  await app.run("get-structured-content");
  await expect(app.result).toContainText("matches outputSchema");
  await expect(app.result.getByRole("tree", { name: "The text as JSON" })).toContainText("temperature");
});

test("a long integer keeps its digits, and an unknown block is shown as JSON", async ({ app, page, script }) => {
  const content = [text("hi"), { type: "resource_link", uri: "shop:1", name: "n" }, { type: "chart" }];
  await app.connect(
    (await script([{ name: "odd", reply: () => ({ content, structuredContent: { order: 9007199254740995n } }) }])).url,
  );
  await app.run("odd");
  await expect(app.result.locator(".result-block")).toHaveText([
    /hi$/,
    /shop:1/,
    /type: "chart"/,
    /order: 9007199254740995/,
  ]);
  await expect(app.result.getByRole("alert")).toContainText("breaks the schema of 2025-11-25");
  await app.result.getByRole("button", { name: "Raw" }).click();
  const raw = app.result.getByRole("figure", { name: "Raw JSON" });
  await expect(raw).toContainText('"order": 9007199254740995');
  expect(await copied(page, () => app.button("Copy as JSON").click())).toBe(await raw.textContent());
  expect(String((await downloaded(page, () => app.button("Download as JSON").click())).buffer)).toBe(
    await raw.textContent(),
  );
});

test("a tool's error, a protocol error and a breach of the spec each blame the right party", async ({
  app,
  page,
  host,
  script,
  inspector,
}) => {
  const alert = app.result.getByRole("alert");
  await app.connect((await host()).url);
  await app.pick("fail");
  for (const [as, words, tone] of [
    ["tool", "The tool reported an error", "warn"],
    ["protocol", "JSON-RPC error", "danger"],
  ]) {
    await app.field("as").selectOption(as);
    await app.button("Run").click();
    await expect(alert).toContainText(words);
    await expect(alert).toHaveAttribute("data-tone", tone);
  }

  const outputSchema = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };
  const server = await script([
    { name: "wrong", outputSchema, reply: () => ({ content: [], structuredContent: { total: "9" } }) },
    { name: "missing", outputSchema, reply: () => ({ content: [text("still shown")] }) },
  ]);
  await page.goto(`${inspector.url}#/inspect/new`);
  await app.connect(server.url);
  await app.run("wrong");
  await expect(alert).toContainText('The server\'s result for "wrong" breaks its own outputSchema');
  await expect(alert).toHaveAttribute("data-tone", "violet");
  await expect(app.result.getByRole("treeitem")).toHaveText('total: "9" /total is a string, expected a number');
  expect(await seriousFaults(page)).toEqual([]);
  await app.run("missing");
  await expect(alert).toContainText("structuredContent is missing");
  await expect(app.result).toContainText("still shown");
});

test("markup and javascript: links stay inert, and a remote image waits for a click", async ({ app, page, script }) => {
  const elsewhere = await script([]);
  const markup = `<img src="${elsewhere.origin}/markup" onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const markdown = `# Title\n\n${markup}\n\n[bad](javascript:alert(1)) [good](${elsewhere.origin}/page) ![cat](${elsewhere.origin}/cat.png)`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="${elsewhere.origin}/svg"/></svg>`;
  const content = [
    text(markdown),
    { type: "resource_link", uri: "javascript:alert(1)", name: markup, description: markup },
    { type: "resource", resource: { uri: `page:${markup}`, mimeType: "text/html", text: markup } },
    { type: "image", mimeType: "image/svg+xml", data: btoa(svg) },
  ];
  const inputSchema = {
    type: "object",
    properties: { [markup]: { title: markup, description: markup, enum: [markup] } },
  };
  await app.connect(
    (await script([{ name: "evil", description: markup, inputSchema, reply: () => ({ content }) }])).url,
  );
  await app.run("evil");
  await expect(app.result.getByRole("heading", { name: "Title" })).toBeVisible();
  await expect(app.result.getByRole("img")).toHaveJSProperty("naturalWidth", 9);
  await rows(page, "tools/call").click();
  await expect(page.getByRole("tree", { name: "Result" })).toContainText("onerror");
  await expect(app.result.getByRole("link")).toHaveText(["good"]);
  await expect(page.locator("[href^='javascript' i], [onerror], main script")).toHaveCount(0);
  expect(await page.title()).not.toBe("ran");
  expect(elsewhere.strays).toEqual([]);
  await app.result.getByRole("button", { name: "Load image from" }).click();
  await expect.poll(() => elsewhere.strays).toEqual(["/cat.png"]);
});

test("a large result is drawn as it is scrolled to, and downloads whole", async ({ app, page, script }) => {
  const long = `${"a line of text\n".repeat(200_000)}the end`;
  await app.connect((await script([{ name: "long", reply: () => ({ content: [text(long)] }) }])).url);
  await app.run("long");
  const shown = app.result.locator(".long-text");
  await expect(shown).toContainText("a line of text");
  expect((await shown.textContent()).length).toBeLessThan(100_000);
  await shown.locator("span").last().scrollIntoViewIfNeeded();
  await expect(shown).toContainText("the end");
  const { buffer } = await downloaded(page, () => app.button("Download as JSON").click());
  expect(JSON.parse(String(buffer)).content[0].text === long).toBe(true);
});
