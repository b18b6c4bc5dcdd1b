// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are the hosts' placeholders.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { listen } from "../../mock-server/hosts/node/listen.ts";
import { createServer } from "../../mock-server/server.ts";
import { closeAfterAll } from "../support/cleanup.ts";
import { runCli } from "../support/cli.ts";
import { tempFile } from "../support/files.ts";

const keep = closeAfterAll();
const SHOP = { command: process.execPath, args: [fileURLToPath(new URL("scripted-server.mjs", import.meta.url))] };
const config = (value, name = "mcp.json") => tempFile(name, JSON.stringify(value, null, 2));

async function settingOf(file, words = [], env = {}) {
  const { stdout, stderr } = await runCli(["call", "setting", "--config", file, ...words], { env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

describe.concurrent("--config", () => {
  test("VS Code's file: its inputs, its variables, its env file and its folder", async () => {
    const shop = { ...SHOP, args: [...SHOP.args, "${workspaceFolder}", "${input:zone}", "${env:FROM_FILE}"] };
    const file = config(
      {
        inputs: [
          { id: "key", type: "promptString" },
          { id: "zone", default: "north" },
        ],
        servers: { shop: { ...shop, env: { K: "${input:key}" }, envFile: "${workspaceFolder}/.env" } },
      },
      ".vscode/mcp.json",
    );
    const project = dirname(dirname(file));
    writeFileSync(join(project, ".env"), '# mine\r\nFROM_FILE="a b"\r\n');
    expect(await settingOf(file, ["--input", "key=k=1"])).toEqual({
      key: "k=1",
      args: [project, "north", "a b"],
      cwd: project,
    });
    const unasked = await runCli(["list", "tools", "--config", file]);
    expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('the input "key"') });
  });

  test("a file with a byte order mark, CRLF and comments; -e wins over it", async () => {
    const shop = JSON.stringify({ ...SHOP, env: { K: "file" } });
    const file = tempFile(
      "mcp.json",
      `\uFEFF{ /* mine */\r\n"mcpServers": { "broken": {}, "shop": ${shop}, }, } // end`,
    );
    expect((await settingOf(file, ["--server", "shop", "-e", "K=flag"])).key).toBe("flag");
  });

  test("a header is filled from the environment, and a placeholder is never sent", async () => {
    const seen = new Set();
    const wrap = (handler) => (request) => {
      seen.add(request.headers.get("X-Key"));
      return handler(request);
    };
    const { url } = await keep(
      listen(
        createServer({ name: "shop", version: "1" }).tool("hi", {}, () => "hi"),
        { port: 0, wrap },
      ),
    );
    const words = [
      "list",
      "tools",
      "--config",
      config({ mcpServers: { shop: { serverUrl: url, headers: { "X-Key": "${SHOP_KEY}" } } } }),
    ];
    expect(await runCli(words)).toMatchObject({ code: 2, stderr: expect.stringContaining("SHOP_KEY is not set") });
    expect((await runCli(words, { env: { SHOP_KEY: "k1" } })).code).toBe(0);
    expect([...seen]).toEqual(["k1"]);
  });

  test.for([
    [config({ mcpServers: { shop: SHOP, till: SHOP } }), [], '--server: "shop" or "till"'],
    [config({ mcpServers: { shop: SHOP } }), ["--server", "shpo"], 'no server "shpo". Did you mean "shop"?'],
    [config({ mcpServers: { shop: { type: "ws" } } }), [], 'mcp.json:4:15: The server "shop" has the unknown type'],
    [tempFile("mcp.json", '{\n "servers" {}}'), [], "mcp.json:2:12: A colon is missing"],
    [tempFile("mcp.json", Buffer.from("\uFEFF{}", "utf16le")), [], "save it as UTF-8"],
    [`${tempFile("mcp.json", "")}.gone`, [], "No such file"],
  ])("exit 2, case %#", async ([file, words, message]) => {
    const outcome = await runCli(["list", "tools", "--config", file, ...words]);
    expect(outcome).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  });

  test.skipIf(process.platform === "win32")("doctor gives the command without cmd /c", async () => {
    const file = config({ mcpServers: { shop: { command: "cmd", args: ["/c", "npx", "-y", "shop-mcp"] } } });
    const { code, stdout } = await runCli(["doctor", "--config", file]);
    expect(code).toBe(4);
    expect(stdout).toMatch(/"cmd \/c" is for Windows.*: npx -y shop-mcp\n/s);
  });
});
