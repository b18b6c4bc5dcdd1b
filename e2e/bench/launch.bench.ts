import { CLI } from "../support/cli.ts";
import { closedPort } from "../support/http.ts";
import type { Row } from "./measure.ts";
import { officialInspector } from "./official-inspector.ts";
import { cpuOf, inTurns, type Runtime, startNode } from "./start/compare.ts";

const BARE_SERVER = `
  const server = require("node:http").createServer((request, response) => response.end("<html>"));
  server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

async function cpuUntilServed(args: string[], runtime?: Runtime): Promise<number> {
  const node = startNode(args, runtime);
  try {
    const [url] = await node.waitFor(/http\S+(?=\n)/);
    const page = await (await fetch(url)).text();
    if (!page.includes("<html")) throw new Error(`That is not the page: ${page}`);
    node.child.kill("SIGUSR2");
    return await cpuOf(node);
  } finally {
    await node.stop();
  }
}

export default async function launchBench(): Promise<Row[]> {
  const official = await officialInspector();
  const node = official.node();
  const ports = async () => ({ CLIENT_PORT: `${await closedPort()}`, MCP_SANDBOX_PORT: "0", MCP_APP_ORIGIN_PORT: "0" });
  const [theirBare = 0, theirs = 0, bare = 0, ours = 0] = await inTurns([
    () => cpuUntilServed(["-e", BARE_SERVER], { node }),
    async () => cpuUntilServed([official.bin], { node, env: { ...official.env, ...(await ports()) } }),
    () => cpuUntilServed(["-e", BARE_SERVER]),
    () => cpuUntilServed([...CLI.slice(1), "--port", "0", "--no-open"]),
  ]);
  const baseline = `bare ${bare.toFixed(0)} ms, ours ${ours.toFixed(0)} ms`;
  return [
    {
      measure: "CPU from launch until the page is served ÷ a bare Node server",
      ours: ours / bare,
      baseline,
      peer: { name: official.name, value: theirs / theirBare },
      goal: { atMost: 2 },
    },
  ];
}
