import { canonicalJson, type JsonObject, stringifyJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import type { FuzzStep } from "../call.ts";
import type { FuzzCase } from "../case.ts";
import { isScalar } from "../inputs/tool.ts";
import type { Recipes } from "../learning/recipes.ts";
import { valueAt } from "../values.ts";
import { markersIn } from "../words.ts";
import type { FuzzFinding } from "./report.ts";
import { requestsOfFinding } from "./requests.ts";

export function findingOf(found: FuzzCase, recipes: Recipes): FuzzFinding {
  const { id, level, tool, script, stderr, message, isDelayed, isConfirmed } = found;
  const last = script.at(-1);
  const differences = found.lacks ? [`no ${found.lacks}`] : last ? differencesOf(last, recipes.usual(last.tool)) : [];
  const circumstances = [
    differences.length > 0 && differences.length <= 2 && `with ${differences.join(" and ")}`,
    isDelayed && "a moment later",
  ];
  // What one call shows is a clause, and what a sequence shows is a sentence already.
  const sentence = /^[a-z]/.test(message) ? `${circumstances.filter(Boolean).join(", ")} ${message}`.trim() : message;
  return {
    id,
    level,
    tool: tool?.name,
    message: `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}${isConfirmed ? "" : " (This was not confirmed.)"}`,
    calls: script.map((step) => ({
      tool: step.tool.name,
      arguments: step.args,
      ...(step.isOverlapping && { overlaps: true }),
    })),
    ...(stderr && { stderr }),
    requests: requestsOfFinding(found),
  };
}

/** How a call differs from one that works, such as "no shelf" or "limit 0". */
function differencesOf({ tool, args, links }: FuzzStep, usual: JsonObject | undefined): string[] {
  return tool.fields.flatMap((field) => {
    const { name, path } = field;
    const [given, plain] = [args, usual].map((each) => valueAt(each, path));
    const isMadeUp = markersIn(String(given)).length > 0 || links.some(({ at }) => String(at) === String(path));
    if (!usual || isMadeUp || canonicalJson(given) === canonicalJson(plain)) return [];
    if (given === undefined) return path.length === 1 ? `no ${name}` : [];
    if (typeof given === "object") return stringifyJson(given).length <= 4 ? `${name} ${stringifyJson(given)}` : [];
    return isScalar(field) ? `${name} ${briefly(given)}` : [];
  });
}
