import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT, type RunningCli, startCli } from "../support/cli.ts";

export const WEATHER = join(ROOT, "examples/weather.yaml");
export const DEPLOYS = join(ROOT, "examples/deploys.yaml");

/** `serve` or `tap` on a free port, for one test. */
export async function running(command: string, ...args: string[]): Promise<RunningCli> {
  const cli = await startCli([command, "--port", "0", ...args]);
  onTestFinished(async () => void (await cli.stop()));
  return cli;
}
