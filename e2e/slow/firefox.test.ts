// The page in a stock Firefox, over WebDriver BiDi. Playwright drives only its own build.
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, launch, type Page } from "puppeteer-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { DEMANDING_VIEW, demandsMet } from "../browser/demanding-view.ts";
import { DIST, ROOT, type RunningCli, startInspector } from "../support/cli.ts";
import { serveStatic } from "../support/http.ts";
import { serveTools } from "../support/scripted-tools.ts";

const FIREFOX = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["firefox-esr", "firefox"].map((name) => join(folder, name)))
  .find(existsSync);
const LESSON_IDS = readdirSync(join(ROOT, "app/web/views/learn/lessons")).map((file) =>
  file.replace(/^\d+-|\.ts$/g, ""),
);
/** It sends its findings to the page, where they are shown. */
const REPORTING_VIEW = `${DEMANDING_VIEW}<script>
  new MutationObserver(() => {
    const content = [{ type: "text", text: document.body.textContent }];
    parent.postMessage({ jsonrpc: "2.0", id: 1, method: "ui/message", params: { role: "user", content } }, "*");
  }).observe(document.body, { childList: true });
</script>`;
const PATIENCE = { timeout: 30_000, interval: 50 };

/** No telemetry, updates or other requests of Firefox's own. Puppeteer's profile turns off more. */
const QUIET = {
  "app.normandy.enabled": false,
  "app.update.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

describe.skipIf(!FIREFOX)("Firefox", () => {
  let browser: Browser;
  let page: Page;
  let site: Awaited<ReturnType<typeof serveStatic>>;
  let inspector: RunningCli;
  let errors: string[];

  beforeAll(async () => {
    site = await serveStatic(join(DIST, "app"), "/sub/path/");
    inspector = await startInspector();
    browser = await launch({
      browser: "firefox",
      executablePath: FIREFOX,
      extraPrefsFirefox: QUIET,
      // Without this, a release build ignores `services.settings.server`.
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      defaultViewport: { width: 1280, height: 800 },
      timeout: 90_000,
    });
  }, 120_000);
  afterAll(() => Promise.all([browser?.close(), site?.close(), inspector?.stop()]), 60_000);
  beforeEach(async () => {
    page = await (await browser.createBrowserContext()).newPage();
    errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
  }, 60_000);
  afterEach(async () => {
    await page.browserContext().close();
    // Firefox words the 204 that stops an EventSource as a failure to connect.
    expect(errors.filter((error) => !/establish a connection.*\/news/.test(error))).toEqual([]);
  }, 60_000);

  const textOf = (selector) => page.evaluate((css) => document.querySelector(css)?.textContent ?? "", selector);
  const shows = (selector, text) => expect.poll(() => textOf(selector), PATIENCE).toMatch(text);

  async function press(name, scope = "body") {
    const find = (css, label) =>
      [...document.querySelectorAll(`${css} :is(button, a)`)].find(
        (control) => control.textContent.trim() === label && !control.disabled,
      );
    const control = await page.waitForFunction(find, { polling: 50 }, scope, name);
    await control.evaluate((element) => element.click());
  }

  async function type(selector, text) {
    await (await page.waitForSelector(selector)).type(text);
  }

  async function connect(address) {
    await type('[aria-label="URL or command"]', `${address}\n`);
    await shows('[aria-label="Status"]', "Connected");
  }

  async function call(tool) {
    await (await page.waitForSelector(`li a[href$="/${tool}"]`)).click();
    await page.waitForSelector('form[aria-label="Request"]');
  }

  test("connects through the relay, and calls a tool", async () => {
    await page.goto(inspector.url);
    await (await page.waitForSelector(".start-card")).click();
    await call("echo");
    await type('form[aria-label="Request"] :is(input, textarea)', "Tromsø");
    await press("Run");
    await shows('[aria-label="Result"]', /Success.*Tromsø/s);
  });

  test("runs a mock in the page, on a static host", async () => {
    await page.goto(`${site.url}#/mock`);
    await press("Inspect this mock");
    await call("forecast");
    await type('form[aria-label="Request"] :is(input, textarea)', "Oslo");
    await press("Run");
    await shows('[aria-label="Result"]', /Success.*Snow/s);
  });

  test("connects to an address, and runs a tool's view", async ({ onTestFinished }) => {
    const uri = "ui://test/view.html";
    const view = { uri, mimeType: "text/html;profile=mcp-app", text: REPORTING_VIEW };
    const server = await serveTools([{ name: "show", _meta: { ui: { resourceUri: uri } } }], [view]);
    onTestFinished(server.close);
    await page.goto(site.url);
    await connect(server.url);
    await call("show");
    await press("Run");
    await shows(".app-view", demandsMet(1));
  });

  test("completes every lesson", async () => {
    for (const id of LESSON_IDS) {
      await page.goto(`${site.url}#/learn/${id}`);
      await page.waitForSelector(`.learn-nav [aria-current][href$="/${id}"]`);
      for (let number = 1; ; number++) {
        const step = `[aria-label="Step ${number}"]`;
        await page.waitForSelector(`${step}[aria-current], article > div.step .notice`);
        if (!(await page.$(step))) break;
        await press("Solution", step);
        const [, button] = /^Press (.+)\.$/.exec(await textOf(`${step} [aria-label="Solution"]`)) ?? [];
        if (!button) await press("Put it in the editor", step);
        await press(button ?? "Send", step);
        await shows(`${step} .step-outcome`, "Passed");
      }
      await shows("article", "Lesson complete");
      if (id === "sse") await shows("article", 'EventSource fires "weather"');
    }
  });
});
