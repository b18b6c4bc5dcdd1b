import { copyFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "vite";
import { expect, test } from "../support/browser.ts";
import { DIST } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { serveStatic } from "../support/http.ts";

const packageFile = createRequire(import.meta.url).resolve;

/** A user's own page, bundled from the built library. */
async function buildPage() {
  const [root, outDir] = [tempFolder(), tempFolder()];
  const script = `
    import { setupWorker } from "msw/browser";
    import { connect } from "mcpscope/client";
    import { mockMcp } from "mcpscope/msw";
    import { createServer } from "mcpscope/server";
    Object.assign(window, { setupWorker, connect, mockMcp, createServer });`;
  writeFileSync(join(root, "index.html"), `<script type="module">${script}</script>`);
  const alias = [
    { find: /^mcpscope\/(.*)/, replacement: join(DIST, "node", "$1.js") },
    { find: "msw/browser", replacement: join(packageFile("msw/package.json"), "../lib/browser/index.mjs") },
    { find: /^msw$/, replacement: join(packageFile("msw/package.json"), "../lib/core/index.mjs") },
  ];
  await build({ root, configFile: false, logLevel: "error", resolve: { alias }, build: { outDir, minify: false } });
  copyFileSync(packageFile("msw/mockServiceWorker.js"), join(outDir, "mockServiceWorker.js"));
  return outDir;
}

test("our client runs against mcpscope/msw behind a service worker", async ({ page }) => {
  const site = await serveStatic(await buildPage());
  await page.goto(site.url);
  const seen = await page.evaluate(async () => {
    const { setupWorker, connect, mockMcp, createServer } = window;
    const waiting = [];
    const server = createServer({ name: "built", version: "1" }).tool("wait", {}, (_args, call) => {
      call.progress(1);
      return new Promise((release) => waiting.push({ release, signal: call.signal }));
    });
    const built = mockMcp("https://built.invalid/mcp", server);
    const file = mockMcp("/api/mcp", "name: a\ntools: [{ name: greet, text: 'Hello {{name}}' }]");
    await setupWorker(...built.handlers, ...file.handlers).start({ quiet: true });

    const texts = [];
    for (const [path, options] of [
      ["mcp", {}],
      ["mcp", { revision: "2025-11-25" }],
      ["sse", { eventSource: EventSource }],
    ]) {
      const client = await connect(
        { url: `https://built.invalid/${path}`, transport: path === "sse" ? "sse" : "http" },
        options,
      );
      // The answer can't come until the progress has, so this shows that the stream isn't buffered.
      const { content } = await client.callTool("wait", {}, { onProgress: () => waiting.at(-1).release(path) });
      const stop = new AbortController();
      await client.callTool("wait", {}, { signal: stop.signal, onProgress: () => stop.abort() }).catch(() => {});
      const { signal } = waiting.at(-1);
      if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
      texts.push(`${client.server.revision} ${content[0].text}`);
      await client.close();
    }
    const client = await connect({ url: `${location.origin}/api/mcp` });
    texts.push((await client.callTool("greet", { name: "Ada" })).content[0].text);
    return { texts, calls: file.toolCalls("greet") };
  });
  expect(seen).toEqual({
    texts: ["2026-07-28 mcp", "2025-11-25 mcp", "2025-11-25 sse", "Hello Ada"],
    calls: [{ name: "Ada" }],
  });
  await site.close();
});
