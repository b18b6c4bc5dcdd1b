// What a browser really fetches of the built page, gzipped.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { CHROMIUM_ARGS, findChromium } from "../../scripts/find-chromium.mjs";
import { DIST, startInspector } from "../support/cli.ts";
import type { Row } from "./measure.ts";

function gzippedKb(files: Set<string>): number {
  return [...files].reduce((sum, file) => sum + gzipSync(readFileSync(join(DIST, "app", file))).length, 0) / 1000;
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
        ours: gzippedKb(files),
        unit: "kB",
        baseline: `${files.size} files`,
        goal: { atMost: 200 },
      },
    ];
  } finally {
    await browser.close();
    await inspector.stop();
  }
}
