import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";
import { tempFolder } from "./files.ts";
import { type RunningProcess, startProcess } from "./process.ts";

/** The TypeScript blocks of a page in docs/. */
export function examplesOf(page: string): string[] {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  return Array.from(text.matchAll(/^```ts\n(.*?)^```/gms), ([, code = ""]) => code);
}

/** Type-checks programs that import the library by its public names, and gives a function that starts one of them. */
export async function examplesProject(programs: string[]): Promise<(index: number) => RunningProcess> {
  const cwd = tempFolder();
  const paths = {
    "mcpscope/client": [join(ROOT, "app/client/node/index.ts")],
    "mcpscope/server": [join(ROOT, "mock-server/hosts/node/index.ts")],
  };
  const include = ["*.mts", join(ROOT, "protocol/*.d.ts")];
  const config = { extends: join(ROOT, "tsconfig.json"), compilerOptions: { paths }, include };
  for (const [index, code] of programs.entries()) writeFileSync(join(cwd, `${index}.mts`), code);
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"), "junction");

  const types = await startProcess(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")], { cwd }).exited;
  if (types.code !== 0) throw new Error(`The examples don't compile:\n${types.stdout}${types.stderr}`);
  return (index) =>
    startProcess(process.execPath, ["--import", "tsx", `${index}.mts`], {
      cwd,
      env: { NO_COLOR: "1", FORCE_COLOR: undefined },
    });
}
