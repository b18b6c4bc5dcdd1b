// What a browser really fetches of the built page, gzipped.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { CHROMIUM_ARGS, findChromium } from "../../scripts/find-chromium.mjs";
import { DIST, startInspector } from "../support/cli.ts";
import type { Row } from "./measure.ts";
import { officialInspector } from "./official-inspector.ts";

function gzippedKb(folder: string, files: Iterable<string>): number {
  return [...files].reduce((sum, file) => sum + gzipSync(readFileSync(join(folder, file))).length, 0) / 1000;
}

/** Counted from its HTML, since opening its page would fetch fonts from a third party. */
async function officialPage(): Promise<Row["peer"]> {
  const { name, page } = await officialInspector();
  const assets = readFileSync(join(page, "index.html"), "utf8").match(/\/assets\/[^"]+/g) ?? [];
  return { name, value: gzippedKb(page, ["index.html", ...assets]) };
}

export default async function pageSize(): Promise<Row[]> {
  const inspector = await startInspector();
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS });
  try {
    const page = await browser.newPage();
    const files = new Set<string>();
    page.on("request", (request) => {
      const { pathname } = new URL(request.url());
      if (request.method() === "GET") files.add(pathname === "/" ? "index.html" : pathname);
    });
    await page.goto(inspector.url, { waitUntil: "networkidle" });
    await page.getByRole("textbox", { name: "URL or command" }).waitFor();
    return [
      {
        measure: "First page load, gzipped",
        ours: gzippedKb(join(DIST, "app"), files),
        unit: "kB",
        baseline: `${files.size} files`,
        peer: await officialPage(),
        goal: { atMost: 200 },
      },
    ];
  } finally {
    await browser.close();
    await inspector.stop();
  }
}
