import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, startCli } from "../support/cli.ts";
import { median, type Row } from "./measure.ts";

const [WARM_UP_CALLS, CALLS, ROUNDS] = [4000, 1000, 5];

async function caller(kind: string, url: string) {
  const library = pathToFileURL(join(DIST, "node", "client-node.js")).href;
  // The SDK clients set off thousands of listener warnings, and printing them would be counted against them.
  const child = fork(new URL("client/caller.mjs", import.meta.url), [kind, url, library], {
    execArgv: ["--no-warnings"],
  });
  const died = once(child, "exit").then(() => Promise.reject(new Error(`The ${kind} client ended.`)));
  const reply = async (): Promise<number> => (await Promise.race([once(child, "message"), died]))[0];
  async function microsPerCall(calls: number): Promise<number> {
    child.send(calls);
    return (await reply()) / calls;
  }
  await reply();
  await microsPerCall(WARM_UP_CALLS);
  return { microsPerCall, stop: () => child.kill() };
}

async function rowFor(url: string, revision: string, sdk: string): Promise<Row> {
  const callers = [await caller(revision, url), await caller(sdk, url)];
  const samples: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { microsPerCall }] of callers.entries()) samples[index].push(await microsPerCall(CALLS));
  }
  for (const { stop } of callers) stop();
  const [ours, theirs] = samples.map(median);
  return {
    measure: `Client calls per CPU second in ${revision}: ours ÷ ${sdk}`,
    ours: theirs / ours,
    baseline: `ours ${ours.toFixed(0)} µs a call, ${sdk} ${theirs.toFixed(0)} µs`,
    goal: { atLeast: 2 },
  };
}

export default async function clientCpu(): Promise<Row[]> {
  const server = await startCli(["serve", "--port", "0", "--quiet"]);
  try {
    return [await rowFor(server.url, "2025-11-25", "sdk-v1"), await rowFor(server.url, "2026-07-28", "sdk-v2")];
  } finally {
    await server.stop();
  }
}
