import { dig } from "../../../../protocol/json/json.ts";
import { type Era, eraOf, type Revision } from "../../../../protocol/mcp/revisions.ts";
import type { Outcome } from "../../outcome.ts";
import type { Subject, ToolRun } from "../../run/subject.ts";
import { SLOW_TOOL_MS } from "../../run/tool-calls.ts";

/** Whether a tool can be called again and again: it only reads, is quick, and asks nothing. */
export function isRepeatable({ isReadOnly, durationMs, calls, heard }: ToolRun): boolean {
  const asks = calls.length > 1 || heard.some(({ kind }) => kind === "request");
  return isReadOnly && durationMs < SLOW_TOOL_MS && !asks && calls[0]?.params?.task === undefined;
}

/** Only free text can carry a mark without changing whether the call is valid. */
export function freeTextArgumentOf({ args, tool }: ToolRun): string | undefined {
  const isFree = (key: string): boolean =>
    ["enum", "const", "pattern", "format"].every((word) => !dig(tool.inputSchema, "properties", key, word));
  return Object.keys(args).find((key) => typeof args[key] === "string" && isFree(key));
}

/** A probe whose traffic no other rule judges, so that one variation gives one finding. */
export function aside(probe: (server: Subject) => Promise<Outcome>): (server: Subject) => Promise<Outcome> {
  return (server) => server.scoreboard.aside(() => probe(server));
}

/**
 * For a probe that waits out a slow tool to see how the server handles connections. The revisions of one era share
 * that code, so a pass in the newest stands for the others. Anything else is tried again.
 */
export function oncePerEra(probe: (server: Subject) => Promise<Outcome>): (server: Subject) => Promise<Outcome> {
  return async (server) => {
    const passed = server.once(probe, () => new Map<Era, Revision>());
    const earlier = passed.get(eraOf(server.revision));
    if (earlier) return { status: "pass", message: `It held in ${earlier}, and was not tried again.` };
    const outcome = await aside(probe)(server);
    if (outcome?.status === "pass" && !server.obstacle) passed.set(eraOf(server.revision), server.revision);
    return outcome;
  };
}
