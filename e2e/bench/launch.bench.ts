import { CLI } from "../support/cli.ts";
import type { Row } from "./measure.ts";
import { cpuOf, inTurns, startNode } from "./start/compare.ts";

const BARE_SERVER = `
  const server = require("node:http").createServer((request, response) => response.end("<html>"));
  server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

async function cpuUntilServed(args: string[]): Promise<number> {
  const node = startNode(args);
  try {
    const [url] = await node.waitFor(/^http\S+(?=\n)/);
    const page = await (await fetch(url)).text();
    if (!page.includes("<html")) throw new Error(`That is not the page: ${page}`);
    node.child.kill("SIGUSR2");
    return await cpuOf(node);
  } finally {
    await node.stop();
  }
}

export default async function launchBench(): Promise<Row[]> {
  const [bare = 0, ours = 0] = await inTurns([
    () => cpuUntilServed(["-e", BARE_SERVER]),
    () => cpuUntilServed([...CLI.slice(1), "--port", "0", "--no-open"]),
  ]);
  const baseline = `bare ${bare.toFixed(0)} ms, ours ${ours.toFixed(0)} ms`;
  return [
    {
      measure: "CPU from launch until the page is served ÷ a bare Node server",
      ours: ours / bare,
      baseline,
      goal: { atMost: 2 },
    },
  ];
}
