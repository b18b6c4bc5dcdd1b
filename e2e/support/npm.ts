import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./files.ts";
import { startProcess } from "./process.ts";

/** Runs a program to its end and gives its stdout, or throws with all that it said. */
export async function mustRun(command: string, args: string[], cwd: string): Promise<string> {
  // A build inside must go to its own dist/, not to the one under test.
  const { code, stdout, stderr } = await startProcess(command, args, { cwd, env: { MCPSCOPE_DIST: undefined } }).exited;
  if (code !== 0) throw new Error(`${[command, ...args].join(" ")} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Packs the project in `folder`, and gives the tarball's path. */
export async function pack(folder: string, ...flags: string[]): Promise<string> {
  const destination = tempFolder();
  const said = await mustRun("npm", ["pack", "--pack-destination", destination, ...flags], folder);
  return join(destination, said.trim().split("\n").at(-1) as string);
}

/** A new project outside the checkout, with these packages installed. */
export async function projectWith(...packages: string[]): Promise<string> {
  const folder = tempFolder();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "user", private: true, type: "module" }));
  await mustRun("npm", ["install", "--no-audit", "--no-fund", ...packages], folder);
  return folder;
}
