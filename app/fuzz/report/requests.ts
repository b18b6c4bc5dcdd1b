// A finding as saved requests, which fail now and pass once it is mended.

import type { JsonObject } from "../../../protocol/json/json.ts";
import { escapeTexts } from "../../../protocol/patterns/template.ts";
import type { SavedRequest } from "../../scenarios/saved-types.ts";
import type { FuzzStep } from "../call.ts";
import type { FuzzCase } from "../case.ts";
import { AFTERMATH_MS } from "../replayer.ts";
import { valueAt, withValueAt } from "../values.ts";

export function requestsOfFinding({ id, tool, script, expect, keeps, judged, isDelayed }: FuzzCase): SavedRequest[] {
  const name = tool ? `${tool.name}: ${id}` : id;
  const groups: FuzzStep[][] = [];
  for (const step of script) {
    if (step.isOverlapping && groups.length > 0) groups.at(-1)?.push(step);
    else groups.push([step]);
  }
  // Of calls that overlap, a file judges and keeps from the first alone.
  const wanted = [judged?.id, ...script.flatMap(({ links }) => links.map(({ from }) => from))];
  const leads = groups.map((group) => group.find((step) => wanted.includes(step.id)) ?? (group[0] as FuzzStep));
  const kept = new Map<FuzzStep, Record<string, string>>();

  function argumentsOf(step: FuzzStep): JsonObject {
    return step.links.reduce((args, { at, from, key, keep }) => {
      const source = leads.find((lead) => lead.id === from);
      if (!source || !keep || valueAt(args, at) === undefined) return args;
      const label = `${key.replaceAll(" ", "_")}_${leads.indexOf(source) + 1}`;
      const own = kept.get(source) ?? {};
      if ((own[label] ?? keep) !== keep) return args;
      kept.set(source, { ...own, [label]: keep });
      return withValueAt(args, at, `{{${label}}}`);
    }, escapeTexts(step.args));
  }

  const called = new Map(script.map((step) => [step, { tool: step.tool.name, arguments: argumentsOf(step) }]));
  const requests = leads.map((lead, index): SavedRequest => {
    const alongside = groups[index]?.filter((step) => step !== lead).flatMap((step) => called.get(step) ?? []) ?? [];
    const keep = { ...kept.get(lead), ...(keeps?.[0].id === lead.id && keeps[1]) };
    const isLast = index === leads.length - 1;
    return {
      ...(isLast && { name }),
      ...called.get(lead),
      ...(alongside.length > 0 && { alongside }),
      ...(Object.keys(keep).length > 0 && { keep }),
      // The mend may be to refuse an earlier call.
      expect: isLast ? (keeps ? expect : escapeTexts(expect)) : { mayRefuse: true },
    };
  });
  const stillThere = { name: `${name}, afterwards`, method: "tools/list", afterMs: AFTERMATH_MS };
  return isDelayed || id === "crash" || !tool ? [...requests, stillThere] : requests;
}
