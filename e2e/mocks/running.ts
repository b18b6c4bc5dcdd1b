import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT, type RunningCli, startCli } from "../support/cli.ts";

export const WEATHER = join(ROOT, "examples/weather.yaml");
export const DEPLOYS = join(ROOT, "examples/deploys.yaml");

/** `serve` or `tap` on a free port, for one test. */
export async function running(...args: string[]): Promise<RunningCli> {
  const cli = await startCli([...args, "--port", "0"]);
  onTestFinished(async () => void (await cli.stop()));
  return cli;
}
