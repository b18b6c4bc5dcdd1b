import { ensureBuild, ensureChromium, succeeds, tool } from "./set-up.mjs";

ensureBuild();
ensureChromium();

const vitest = [tool("vitest"), "run"];
const stages =
  process.argv[2] === "slow"
    ? { "slow tests": [...vitest, "--project", "slow", ...process.argv.slice(3)] }
    : {
        lint: [tool("@biomejs/biome", "biome"), "check", "--error-on-warnings"],
        types: [tool("typescript", "tsc")],
        "unit and peer tests": [...vitest, "--project", "unit", "--project", "e2e"],
        "browser tests": [tool("@playwright/test", "playwright"), "test"],
      };

// Every stage runs, so that one run shows all that is wrong.
const failed = Object.entries(stages).flatMap(([name, args]) => {
  console.log(`\n== ${name}`);
  return succeeds(process.execPath, args) ? [] : [name];
});
console.log(failed.length === 0 ? "\nEvery stage passed." : `\nFailed: ${failed.join(", ")}.`);
process.exitCode = failed.length === 0 ? 0 : 1;
