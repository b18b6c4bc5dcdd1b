// `npm run bench [NAME…]` runs the benchmarks in this folder, each in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import type { Row } from "./measure.ts";

const SUFFIX = ".bench.ts";

function meetsGoal({ ours, goal }: Row): boolean {
  return "atLeast" in goal ? ours >= goal.atLeast : ours <= goal.atMost;
}

function print(row: Row): void {
  const { measure, ours, unit, baseline, peer, goal } = row;
  const figure = (value: number): string => `${Number(value.toPrecision(3))}${unit ? ` ${unit}` : ""}`;
  const target = "atLeast" in goal ? `≥ ${figure(goal.atLeast)}` : `≤ ${figure(goal.atMost)}`;
  const beside = peer ? `; ${peer.name} ${figure(peer.value)}` : "";
  console.log(`${meetsGoal(row) ? "met   " : "MISSED"} ${measure}`);
  console.log(`       ${figure(ours)} (goal ${target}${beside}). ${baseline}`);
}

async function measureApart(name: string): Promise<Row[] | undefined> {
  const child = fork(fileURLToPath(import.meta.url), [name], { env: { ...process.env, MCPSCOPE_BENCH: name } });
  let rows: Row[] | undefined;
  child.on("message", (message) => {
    rows = message as Row[];
  });
  await once(child, "close");
  return rows;
}

async function runAll(wanted: string[]): Promise<void> {
  const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(SUFFIX));
  const names = files.map((file) => file.slice(0, -SUFFIX.length));
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${names.join(", ")}.`);

  console.log(`Node ${process.version} on ${cpus().length} × ${cpus()[0]?.model}\n`);
  let missed = 0;
  for (const name of wanted.length > 0 ? wanted : names) {
    const rows = await measureApart(name);
    if (!rows) console.log(`FAILED ${name}`);
    for (const row of rows ?? []) print(row);
    missed += rows ? rows.filter((row) => !meetsGoal(row)).length : 1;
  }
  console.log(missed === 0 ? "\nEvery goal is met." : `\nGoals missed or not measured: ${missed}.`);
  process.exitCode = missed === 0 ? 0 : 1;
}

if (process.env.MCPSCOPE_BENCH && process.send) {
  const bench: { default: () => Promise<Row[]> } = await import(`./${process.env.MCPSCOPE_BENCH}${SUFFIX}`);
  process.send(await bench.default(), () => process.exit());
} else {
  await runAll(process.argv.slice(2));
}
