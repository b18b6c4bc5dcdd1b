// The Inspect view as a user meets it, for the browser tests.
import { createRequire } from "node:module";
import type { Locator, Page } from "@playwright/test";
import type { AxeResults } from "axe-core";
import { type Listener, listen } from "../../mock-server/hosts/node/listen.ts";
import { createReferenceServer } from "../../mock-server/reference/index.ts";
import type { Server } from "../../mock-server/server.ts";
import { test as base, expect } from "../support/browser.ts";

export class InspectorPage {
  readonly page: Page;
  readonly box: Locator;
  readonly status: Locator;
  readonly result: Locator;
  readonly timeline: Locator;

  constructor(page: Page) {
    this.page = page;
    this.box = page.getByRole("textbox", { name: "URL or command" });
    this.status = page.getByRole("region", { name: "Status" });
    this.result = page.getByRole("region", { name: "Result", exact: true });
    this.timeline = page.getByRole("region", { name: "Timeline" });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(name: string): Locator {
    return this.page.getByRole("form", { name: "Request" }).getByLabel(name, { exact: true });
  }

  item(name: string): Locator {
    return this.page.getByRole("listitem").getByRole("link", { name, exact: true });
  }

  /** `options` are the selects under Options, by their labels. */
  async submit(address: string, options: Record<string, string> = {}): Promise<void> {
    await this.box.fill(address);
    if (Object.keys(options).length > 0) await this.page.getByRole("button", { name: "Options" }).click();
    for (const [label, value] of Object.entries(options)) {
      await this.page.getByRole("combobox", { name: label, exact: true }).selectOption(value);
    }
    await this.box.press("Enter");
  }

  async connect(address: string, options?: Record<string, string>): Promise<void> {
    await this.submit(address, options);
    await this.isConnected();
  }

  async isConnected(): Promise<void> {
    await expect(this.status.getByRole("status")).toHaveText("Connected");
  }

  async section(name: string): Promise<void> {
    await this.page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name }).click();
  }

  async pick(name: string, values: Record<string, string> = {}): Promise<void> {
    await this.item(name).click();
    await expect(this.page.getByRole("heading", { name, exact: true })).toBeVisible();
    for (const [field, value] of Object.entries(values)) await this.field(field).fill(value);
  }

  async run(name: string, values?: Record<string, string>): Promise<void> {
    await this.pick(name, values);
    await this.button("Run").click();
  }

  async menu(name: string, item: string): Promise<void> {
    await this.button(name).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }
}

interface Fixtures {
  /** The start page, with a relay behind it. */
  app: InspectorPage;
  /** Puts a server on a port for this test alone: by default, a fresh reference server. */
  host(server?: Server, options?: Parameters<typeof listen>[1]): Promise<Listener>;
}

export const test = base.extend<Fixtures>({
  app: async ({ page, inspector }, use) => {
    await page.goto(inspector.url);
    await use(new InspectorPage(page));
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from that pattern.
  host: async ({}, use) => {
    const listeners: Listener[] = [];
    await use(async (server = createReferenceServer({ fixtures: false }), options = {}) => {
      const listener = await listen(server, { port: 0, ...options });
      listeners.push(listener);
      return listener;
    });
    await Promise.all(listeners.map((listener) => listener.close()));
  },
});

export { expect };

const AXE_SOURCE: string = createRequire(import.meta.url)("axe-core").source;

/** What axe rates serious or critical, in the light theme and in the dark one. */
export async function seriousFaults(page: Page): Promise<string[]> {
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(AXE_SOURCE);
  const faults: string[] = [];
  for (const [colorScheme, only] of [["light"], ["dark", "color-contrast"]] as const) {
    await page.emulateMedia({ colorScheme });
    const options = JSON.stringify({ resultTypes: ["violations"], iframes: false, runOnly: only && [only] });
    const { violations }: AxeResults = await page.evaluate(`axe.run(${options})`);
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical") faults.push(`${colorScheme} ${id}: ${nodes[0]?.html}`);
    }
  }
  return faults;
}
