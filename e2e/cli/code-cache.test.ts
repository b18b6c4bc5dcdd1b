import { cpSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { DIST } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { startProcess } from "../support/process.ts";

const SERVER = fileURLToPath(new URL("scripted-server.mjs", import.meta.url));

test("the code cache is written once, and written again if it is of no use", async () => {
  const folder = tempFolder();
  cpSync(join(DIST, "cli"), folder, { recursive: true, filter: (path) => !path.endsWith(".cache") });
  async function call() {
    const words = [join(folder, "mcpscope.cjs"), "call", "order", "--", process.execPath, SERVER];
    const { stdout } = await startProcess(process.execPath, words).exited;
    expect(stdout).toContain("9007199254740995");
    return join(
      folder,
      readdirSync(folder).find((name) => /^core-.*\.cache$/.test(name)),
    );
  }

  const cache = await call();
  const { ino, mtimeMs } = statSync(cache);
  expect(statSync(await call())).toMatchObject({ ino, mtimeMs });
  writeFileSync(cache, "from another Node");
  expect(statSync(await call()).size).toBeGreaterThan(1000);
});
