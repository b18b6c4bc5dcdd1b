import { ensureBuild, ensureChromium, succeeds, tool } from "./set-up.mjs";

const [entry, ...args] = process.argv.slice(2);
ensureBuild();
if (entry.includes("bench")) ensureChromium();
process.exitCode = succeeds(process.execPath, [tool("tsx"), entry, ...args]) ? 0 : 1;
