// Scripted servers and their clients, for one Vitest test.
import { onTestFinished } from "vitest";
import { Client } from "../../app/client/node/index.ts";
import { WireLog } from "../../protocol/wire/wire-log.ts";
import { GREETING, serveScript } from "../support/scripted-server.ts";

/** One that is closed after the test. */
export async function scriptedServer(script = {}, options = undefined) {
  const server = await serveScript(script, options);
  onTestFinished(server.close);
  return server;
}

/** A client that is closed after the test, with its log and its warnings. */
export async function connected(target, options = {}) {
  const log = new WireLog();
  const client = new Client(target, { log, ...options });
  const warnings = [];
  client.on("warning", (warning) => warnings.push(warning));
  onTestFinished(() => client.close());
  await client.connect();
  return { client, log, warnings };
}

export async function clientOf(script, options = {}) {
  const server = await scriptedServer(script);
  return { server, ...(await connected({ url: server.url }, options)) };
}

/** A stdio server from the body of a function of each `message`, which has `send` and `greet`. */
export function stdioScript(body, preamble = "") {
  const source = `${preamble}
    const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
    require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const message = JSON.parse(line);
      const greet = () => {
        if (message.method === "initialize") send({ id: message.id, result: ${JSON.stringify(GREETING)} });
        else if ("id" in message) send({ id: message.id, error: { code: -32601, message: "Unknown" } });
      };
      ${body}
    });`;
  return { command: process.execPath, args: ["-e", source] };
}
