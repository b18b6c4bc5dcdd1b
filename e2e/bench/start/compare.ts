import { fileURLToPath } from "node:url";
import { type RunningProcess, startProcess } from "../../support/process.ts";
import { median } from "../measure.ts";

const PRELOAD = fileURLToPath(new URL("report-cpu.cjs", import.meta.url));
const ROUNDS = 15;
/** Either of these makes every Node slow to start, the baseline too, and would flatter the ratio. */
const PLAIN = { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };

export interface Runtime {
  node: string;
  env?: Record<string, string>;
}

export function startNode(args: string[], { node, env }: Runtime = { node: process.execPath }): RunningProcess {
  return startProcess(node, ["--require", PRELOAD, ...args], { env: { ...PLAIN, ...env } });
}

export async function cpuOf(node: RunningProcess): Promise<number> {
  return Number((await node.waitFor(/^cpu ([\d.]+)\n/m, "stderr"))[1]);
}

/** The median of each measure. They take turns, so that a busy spell falls on all alike. */
export async function inTurns(measures: (() => Promise<number>)[], rounds = ROUNDS): Promise<number[]> {
  const results = measures.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index]?.push(await measure());
  }
  // The first round fills the system's file cache.
  return results.map((each) => median(each.slice(1)));
}
