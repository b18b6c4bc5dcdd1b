import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempFile, tempFolder } from "../../../e2e/support/files.ts";
import { oauth } from "../../client/oauth/authorizer.ts";
import { TokenFile } from "./token-file.ts";

const SAMPLE = readFileSync(new URL("./samples/tokens-1.json", import.meta.url), "utf8");

test.each([
  ["as written", SAMPLE],
  ["with a byte order mark and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
])("format 1 opens %s", async (_, text) => {
  const auth = oauth({ store: new TokenFile(tempFile("tokens.json", text)) });
  expect(await auth.token("https://shop.example/mcp")).toMatchObject({ clientId: "sample-client", canRefresh: true });
});

test.each([
  [SAMPLE.replace('"format": 1', '"format": 2'), /has format 2.*Update mcpscope/],
  [SAMPLE.slice(0, -60), /Delete it, and sign in again\.$/],
])("a newer or damaged file is refused, and left as it is (%#)", async (text, message) => {
  const path = tempFile("tokens.json", text);
  expect(() => new TokenFile(path).get("key")).toThrow(message);
  await expect(new TokenFile(path).set("key", 1)).rejects.toThrow(message);
  expect(readFileSync(path, "utf8")).toBe(text);
});

test.skipIf(process.platform === "win32")("only its owner can read it, even if others could before", async () => {
  const fresh = join(tempFolder(), "new", "tokens.json");
  await new TokenFile(fresh).set("key", 1);
  expect([statSync(dirname(fresh)).mode & 0o777, statSync(fresh).mode & 0o777]).toEqual([0o700, 0o600]);
  const open = tempFile("tokens.json", SAMPLE);
  await new TokenFile(open).set("key", 1);
  expect(statSync(open).mode & 0o777).toBe(0o600);
});

test("programs that share it take turns, and lose none of each other's changes", async () => {
  const path = join(tempFolder(), "tokens.json");
  const count = (file: TokenFile) =>
    file.lock(async () => {
      const before = Number(file.get("count") ?? 0);
      await new Promise(setImmediate);
      await file.set("count", before + 1);
    });
  const files = Array.from({ length: 5 }, () => new TokenFile(path));
  for (const file of files) file.get("count");
  await Promise.all(files.map(count));
  expect(new TokenFile(path).get("count")).toBe(5);
  expect(readdirSync(dirname(path))).toEqual(["tokens.json"]);
});

test("the lock of a program that died is taken over", async () => {
  const path = join(tempFolder(), "tokens.json");
  writeFileSync(`${path}.lock`, "");
  utimesSync(`${path}.lock`, new Date(0), new Date(0));
  await new TokenFile(path).set("key", 1);
  expect(new TokenFile(path).get("key")).toBe(1);
});
