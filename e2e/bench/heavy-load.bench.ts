// The page under heavy load: its longest main-thread task, and that nothing was lost.
import { type Browser, chromium, type Page } from "@playwright/test";
import { CHROMIUM_ARGS, findChromium } from "../../scripts/find-chromium.mjs";
import { startInspector } from "../support/cli.ts";
import { type ScriptedTool, serveTools } from "../support/scripted-tools.ts";
import type { Row } from "./measure.ts";

const TOOLS = 2000;
const NOTIFICATIONS = 20_000;
const TEXT = `${"Ten megabytes of text, line after line after line.\n".repeat(196_000)}THE END`;
const RECORDS = Array.from({ length: 100_000 }, (_, id) => ({
  id,
  name: `Record number ${id}`,
  tags: ["alpha", "beta"],
  price: id / 8,
  place: { city: "Oslo" },
}));

const object = (properties: object): object => ({ type: "object", properties });

const HEAVY_TOOLS: ScriptedTool[] = [
  {
    name: "burst",
    reply(_args, notify) {
      for (let count = 1; count <= NOTIFICATIONS; count++)
        notify("notifications/message", { level: "info", data: `tick ${count}` });
      return { content: [{ type: "text", text: "burst over" }] };
    },
  },
  { name: "text", reply: () => ({ content: [{ type: "text", text: TEXT }] }) },
  {
    name: "markdown",
    reply: () => ({
      content: [{ type: "text", text: `${"Some **bold** words, and `code`.\n\n".repeat(900)}# THE END` }],
    }),
  },
  {
    name: "records",
    outputSchema: object({ records: { type: "array", items: object({ id: { type: "integer" } }) } }),
    reply: () => ({ content: [], structuredContent: { records: RECORDS } }),
  },
];

const MANY_TOOLS: ScriptedTool[] = Array.from({ length: TOOLS }, (_, index) => ({
  name: `tool_${index}`,
  description: `Does job number ${index}, which takes a sentence or two to describe. `.repeat(3),
  inputSchema: object({ query: { type: "string" }, limit: { type: "integer" }, sort: { enum: ["up", "down"] } }),
}));

/** Plain selectors only: looking up roles would itself be a long task. Waiting in vain fails the bench. */
async function see(page: Page, selector: string, text: string): Promise<void> {
  await page.waitForFunction(
    ([selector = "", text = ""]) =>
      [...document.querySelectorAll(selector)].some((found) => found.textContent?.includes(text)),
    [selector, text],
    { polling: 100 },
  );
}

const click = (page: Page, selector: string, text: string): Promise<void> =>
  page.locator(selector, { hasText: text }).last().click();

async function run(page: Page, tool: string): Promise<void> {
  await page.click(`a[href$="/tools/${tool}"]`);
  await page.click(".run-form button[type=submit]");
}

/** Looks at a large result in every way that the page offers. */
async function lookAround(page: Page, lastWords: string): Promise<void> {
  await click(page, ".result-view .toolbar button", "Raw");
  await page.locator(".result-view .long-text > span").last().scrollIntoViewIfNeeded();
  await see(page, ".result-view .long-text", lastWords);
  await page.fill(".timeline-search", lastWords);
  await click(page, ".timeline-row", "tools/call");
  await see(page, ".timeline .json-tree", "result");
  await click(page, ".timeline .tab", "Raw");
  await see(page, ".timeline .detail-section", "MB");
}

async function readBurst(page: Page): Promise<void> {
  await run(page, "burst");
  await see(page, ".result-view", "burst over");
  await see(page, ".timeline-row", "×20,000");
  await click(page, ".timeline-row", "tools/call");
  await click(page, ".timeline .tab", "Frames");
  await click(page, ".timeline-row", "×20,000");
  await page.fill(".timeline-search", "tick 12345");
  await see(page, ".timeline", "1 of 20,0");
}

const LOADS: { name: string; tools: ScriptedTool[]; isDirect?: true; act(page: Page): Promise<void> }[] = [
  {
    name: "2,000 tools",
    tools: MANY_TOOLS,
    async act(page) {
      await see(page, ".timeline-row", "2,000 items");
      await click(page, ".timeline-row", "tools/list");
      await page
        .locator("input[type=search]")
        .first()
        .pressSequentially(`tool_${TOOLS - 1}`);
      await run(page, `tool_${TOOLS - 1}`);
      await see(page, ".result-view", "Success");
    },
  },
  { name: "20,000 notifications in a burst", tools: HEAVY_TOOLS, act: readBurst },
  { name: "the same burst and no relay", tools: HEAVY_TOOLS, act: readBurst, isDirect: true },
  {
    name: "a 10 MB text result",
    tools: HEAVY_TOOLS,
    async act(page) {
      await run(page, "text");
      await see(page, ".result-view", "10.2 MB");
      await lookAround(page, "THE END");
    },
  },
  {
    name: "30 kB of Markdown",
    tools: HEAVY_TOOLS,
    async act(page) {
      await run(page, "markdown");
      await see(page, ".markdown h3", "THE END");
    },
  },
  {
    name: "a 10 MB structured result",
    tools: HEAVY_TOOLS,
    async act(page) {
      await run(page, "records");
      await see(page, ".result-view", "matches outputSchema");
      await lookAround(page, "Record number 99999");
    },
  },
];

/** The page's own account, in wall time. Long animation frames include the layout that long tasks leave out. */
const OBSERVE = `
  window.longest = { longtask: 0, "long-animation-frame": 0 };
  for (const type in longest) new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest[type] = Math.max(longest[type], Math.round(duration));
  }).observe({ type });`;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds of the thread's CPU. */
  tdur?: number;
  args?: { name?: string };
}

function longestTaskMs(trace: Buffer): number {
  const events: TraceEvent[] = JSON.parse(String(trace)).traceEvents;
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid} ${tid}`;
  const mainThreads = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(threadOf));
  const tasks = events.filter((event) => event.name === "RunTask" && mainThreads.has(threadOf(event)));
  if (tasks.length === 0) throw new Error("The trace holds no task of a main thread.");
  return tasks.reduce((longest, { tdur = 0 }) => Math.max(longest, tdur), 0) / 1000;
}

async function measure(
  browser: Browser,
  pageUrl: string,
  { name, tools, isDirect, act }: (typeof LOADS)[number],
): Promise<Row> {
  const server = await serveTools(tools);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  try {
    page.setDefaultTimeout(120_000);
    await page.goto(pageUrl);
    const box = page.getByRole("textbox", { name: "URL or command" });
    await box.fill(server.url);
    await page.getByRole("button", { name: "Options" }).click();
    await page.getByLabel("Route").selectOption(isDirect ? "direct" : "relay");
    await page.evaluate(OBSERVE);
    await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
    await box.press("Enter");
    await act(page);
    const longest: Record<string, number> = await page.evaluate("longest");
    return {
      measure: `Page with ${name}: longest main-thread task`,
      ours: longestTaskMs(await browser.stopTracing()),
      unit: "ms CPU",
      baseline: `in wall time: longest task ${longest.longtask} ms, longest frame ${longest["long-animation-frame"]} ms`,
      goal: { atMost: 200 },
    };
  } finally {
    await page.close();
    await server.close();
  }
}

export default async function heavyLoad(): Promise<Row[]> {
  const inspector = await startInspector();
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS });
  try {
    const rows: Row[] = [];
    for (const load of LOADS) rows.push(await measure(browser, inspector.url, load));
    return rows;
  } finally {
    await browser.close();
    await inspector.stop();
  }
}
