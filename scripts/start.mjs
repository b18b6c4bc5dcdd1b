import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, ensureBuild } from "./set-up.mjs";

ensureBuild();
// npm runs a script in the project's folder, but paths in the arguments are relative to where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import(pathToFileURL(join(DIST, "cli", "mcpscope.cjs")).href);
