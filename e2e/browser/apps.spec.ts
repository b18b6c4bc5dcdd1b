import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { FrameLocator, Page } from "@playwright/test";
import { InspectorPage } from "./inspector-page.ts";
import { detail, expect, rows, test, text } from "./views-page.ts";

const VIEW = { uri: "ui://test/view.html", mimeType: "text/html;profile=mcp-app" };
const _meta = { ui: { resourceUri: VIEW.uri } };

function viewIn(page: Page): FrameLocator {
  return page.frameLocator("iframe.app-frame").frameLocator("iframe");
}

/** A view made with the official SDK, which is inlined as a bundler would inline it. */
function sdkView(script: string): string {
  const sdk = readFileSync(
    createRequire(import.meta.url).resolve("@modelcontextprotocol/ext-apps/app-with-deps"),
    "utf8",
  );
  const name = /([\w$]+) as App\b/.exec(sdk)?.[1];
  return `<!doctype html><body><script type="module">${sdk}\n{ const App = ${name}; ${script} }</script></body>`;
}

for (const where of ["behind the relay", "on a static host"]) {
  test(`the reference server's view runs ${where}, with its messages in the timeline`, async ({
    page,
    inspector,
    staticSite,
  }) => {
    await page.goto(where === "behind the relay" ? inspector.url : staticSite.url);
    const app = new InspectorPage(page);
    await page.getByRole("button", { name: "Reference server" }).click();
    await app.run("forecast", { city: "Oslo" });
    await expect(viewIn(page).locator("body")).toContainText("Oslo");
    await rows(page, /ui\/initialize.*ok/).click();
    await expect(detail(page).getByRole("tree", { name: "Answer" })).toContainText("hostCapabilities");
    await expect(rows(page, "ui/notifications/tool-result")).toHaveCount(1);
  });
}

test("a view made with the official SDK gets its input, result and theme, and calls tools", async ({
  app,
  page,
  script,
}) => {
  const html = sdkView(`
    const say = (text) => document.body.append(Object.assign(document.createElement("p"), { textContent: text }));
    const app = new App({ name: "test", version: "1" }, {}, { autoResize: false });
    app.ontoolinput = (input) => say("input " + input.arguments.city);
    app.ontoolresult = (result) => say("result " + result.content[0].text);
    app.onhostcontextchanged = ({ theme }) => say("theme " + theme);
    await app.connect();
    say("called " + (await app.callServerTool({ name: "more", arguments: {} })).content[0].text);
    await app.callServerTool({ name: "hidden", arguments: {} }).catch((error) => say("refused " + error.message));
    await app.sendMessage({ role: "user", content: [{ type: "text", text: "Tell me more" }] });
    await app.openLink({ url: "https://example.com/docs" });
    say("script link " + (await app.openLink({ url: "javascript:alert(1)" })).isError);
    await app.sendSizeChanged({ height: 333 });`);
  const tools = [
    {
      name: "show",
      _meta,
      inputSchema: { type: "object", properties: { city: { type: "string" } } },
      reply: () => ({ content: [text("snow")] }),
    },
    { name: "more", reply: () => ({ content: [text("wind")] }) },
    { name: "hidden", _meta: { ui: { visibility: ["model"] } } },
  ];
  await app.connect((await script(tools, [{ ...VIEW, text: html }])).url);
  await app.run("show", { city: "Oslo" });
  await expect(viewIn(page).locator("p")).toHaveText([
    "input Oslo",
    "result snow",
    "called wind",
    /refused.*visibility/,
    "script link true",
  ]);
  await expect(app.result).toContainText("Tell me more");
  await expect(app.result.getByRole("link")).toHaveText(["https://example.com/docs"]);
  await expect(page.locator("iframe.app-frame")).toHaveCSS("height", "333px");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(viewIn(page).getByText("theme dark")).toBeVisible();
});

test.describe("the sandbox", () => {
  test.use({ allowPageErrors: true });

  test("a view has no origin, and reaches only what it declared and the user allowed", async ({
    app,
    page,
    script,
  }) => {
    const [declared, undeclared] = [await script([]), await script([])];
    const html = `<body><script>
      const tries = {
        page: () => top.document.title,
        storage: () => localStorage.length,
        declared: () => fetch("${declared.origin}/data"),
        undeclared: () => fetch("${undeclared.origin}/data"),
      };
      Promise.all(Object.entries(tries).map(([name, run]) => Promise.resolve().then(run).then(() => name, () => "-")))
        .then((names) => { document.body.textContent = origin + ": " + names.join(" "); });
    </script></body>`;
    const csp = { connectDomains: [declared.origin, "*", `x; connect-src ${undeclared.origin}`] };
    await app.connect(
      (await script([{ name: "show", _meta }], [{ ...VIEW, blob: btoa(html), _meta: { ui: { csp } } }])).url,
    );
    await app.run("show");
    await expect(viewIn(page).locator("body")).toHaveText("null: - - - -");
    expect(declared.strays).toEqual([]);
    await app.button("Allow").click();
    await expect(viewIn(page).locator("body")).toHaveText("null: - - declared -");

    const refused = page.waitForEvent("console", (message) => /frame-src/.test(message.text()));
    await viewIn(page)
      .locator("body")
      .evaluate((_, address) => location.assign(address), `${undeclared.origin}/away`);
    await refused;
    expect(undeclared.strays).toEqual([]);
  });
});
