import base from "./base.mjs";
import lifecycle from "./lifecycle.mjs";
import patterns from "./patterns.mjs";
import resourcesPrompts from "./resources-prompts.mjs";
import serverUtilities from "./server-utilities.mjs";
import statelessHttp from "./stateless-http.mjs";
import tools from "./tools.mjs";
import transports from "./transports.mjs";
import utilities from "./utilities.mjs";

const SEED = 20260728;
const all = [
  base,
  lifecycle,
  transports,
  statelessHttp,
  utilities,
  patterns,
  tools,
  resourcesPrompts,
  serverUtilities,
].flat();

function shuffled(items) {
  const result = [...items];
  let state = SEED;
  for (let index = result.length - 1; index > 0; index--) {
    state = (state * 48271) % 2147483647;
    const other = state % (index + 1);
    [result[index], result[other]] = [result[other], result[index]];
  }
  return result;
}

// Adding, removing or moving a violation deals the halves anew.
const halfA = new Set(shuffled(all).slice(0, all.length / 2));

export const VIOLATIONS = all.map((violation) => ({ ...violation, half: halfA.has(violation) ? "A" : "B" }));

export const CONTROLS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"].flatMap((revision) => [
  { revision, transport: revision === "2024-11-05" ? "sse" : "http" },
  { revision, transport: "stdio" },
]);
