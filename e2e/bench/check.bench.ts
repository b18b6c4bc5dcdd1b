// A whole `mcpscope check`, from the start of its process to its exit, beside the official suite on the same server.
import { runServerScenarios } from "../official/suite.ts";
import { CLI, runCli, startCli } from "../support/cli.ts";
import { median, type Row } from "./measure.ts";

const REVISION = "2025-11-25";

async function secondsOf(work: () => Promise<unknown>, rounds: number): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    await work();
    times.push((performance.now() - startedAt) / 1000);
  }
  return median(times);
}

function checking(...args: string[]): () => Promise<void> {
  return async () => {
    const { code, stdout, stderr } = await runCli(["check", ...args]);
    if (code !== 0) throw new Error(`The check exited with ${code}:\n${stdout}${stderr}`);
  };
}

export default async function checkTime(): Promise<Row[]> {
  const server = await startCli(["serve", "--port", "0", "--quiet"]);
  try {
    const one = await secondsOf(checking(server.url, "--revision", REVISION), 5);
    const all = await secondsOf(checking(server.url), 3);
    const stdio = await secondsOf(checking("--", ...CLI, "serve", "--stdio", "--quiet"), 3);
    const official = await secondsOf(() => runServerScenarios(server.url, REVISION), 1);
    const baseline = `the official suite takes ${official.toFixed(2)} s for one revision`;
    return [
      {
        measure: "check, one revision ÷ the official suite",
        ours: one / official,
        baseline: `${baseline}, ours ${one.toFixed(2)} s`,
        goal: { atMost: 0.25 },
      },
      { measure: "check, one revision over HTTP", ours: one, unit: "s", baseline, goal: { atMost: 1 } },
      { measure: "check, five revisions over HTTP", ours: all, unit: "s", baseline, goal: { atMost: 3 } },
      {
        measure: "check, five revisions over stdio, with each start of the server",
        ours: stdio,
        unit: "s",
        baseline: "the official suite has no stdio",
        goal: { atMost: 3 },
      },
    ];
  } finally {
    await server.stop();
  }
}
