// One run of the fuzzer, from connecting to its report.

import { isObject } from "../../protocol/json/json.ts";
import { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import { optionName } from "../../protocol/option-names.ts";
import { didYouMean } from "../../protocol/text/suggest.ts";
import type { Connectable } from "../client/in-process.ts";
import { ServerLine } from "../driver/server-line.ts";
import { optionsForInput } from "../scenarios/input.ts";
import { SavedRun } from "../scenarios/run-saved.ts";
import { Budget, Spent } from "./budget.ts";
import { replyOf } from "./call.ts";
import { FuzzCaller, ServerGone } from "./caller.ts";
import { Cases } from "./cases.ts";
import { Explorer } from "./explore.ts";
import { type FuzzedTool, readTools } from "./inputs/tool.ts";
import { Recipes } from "./learning/recipes.ts";
import { type FuzzOptions, FuzzUsageError } from "./options.ts";
import { strayOf } from "./oracles/judge.ts";
import { findingOf } from "./report/finding.ts";
import type { FuzzedToolResult, FuzzReport } from "./report/report.ts";

/** It rejects only where there is no server to call, or the options can't be followed. The report is not masked. */
export async function runFuzz(target: string | Connectable, options: FuzzOptions = {}): Promise<FuzzReport> {
  const { fetch, spawn, auth, limits, signal, revision, log, from } = options;
  const settings = { fetch, spawn, auth, limits, signal, revision, log };
  const line = new ServerLine(target, { ...optionsForInput(from?.requests ?? []), ...settings });
  try {
    await line.open(options.timeoutMs);
    return await explore(line, options);
  } finally {
    await line.close();
  }
}

async function explore(line: ServerLine, options: FuzzOptions): Promise<FuzzReport> {
  const { seed = Math.floor(Math.random() * 1_000_000), signal } = options;
  const { info, capabilities } = line.client.server;
  const listed = readTools(capabilities.tools ? await line.client.listTools({ signal }) : []);
  const tools = choose(listed, options);
  const budget = new Budget(options);
  budget.allowFor(tools.length);
  const caller = new FuzzCaller(line, budget, seed, options.timeoutMs);
  const recipes = new Recipes(caller);
  const cases = new Cases(caller, recipes);
  const atStart = strayOf(line.takeOutput());
  if (atStart)
    cases.add({ ...atStart, message: `as it starts, ${atStart.message}`, script: [], stderr: "", isConfirmed: true });

  let stage = "Running the requests file";
  caller.onCall = (call) => {
    cases.notice(call);
    options.onProgress?.({ stage, calls: budget.calls, findings: cases.count });
  };
  const notes = await startFrom(caller, recipes, listed, options);
  const cutShort: string[] = [];
  let stopped: FuzzReport["stopped"];
  for (const [name, share, work] of tools.length > 0 ? new Explorer(caller, recipes, cases, tools, seed).stages : []) {
    [stage, budget.share] = [name, share];
    try {
      await work();
    } catch (error) {
      if (error instanceof ServerGone)
        stopped = { reason: "died", message: `The server didn't come back. ${error.message}` };
      else if (!(error instanceof Spent)) throw error;
      else if (signal?.aborted) stopped = { reason: "aborted", message: "The run was stopped." };
      else if (!/random/.test(name)) cutShort.push(name.toLowerCase());
    }
    if (stopped) break;
  }
  if (cutShort.length > 0)
    notes.push(
      `The run's calls or time ran out while ${cutShort.join(", ")}. Give it more with ${optionName("maxTimeMs")}.`,
    );

  const findings = cases.all.map((found) => findingOf(found, recipes));
  const results = listed.map((tool): FuzzedToolResult => {
    const { calls, succeeded, refusal } = caller.tally(tool);
    if (!tools.includes(tool)) return { name: tool.name, outcome: "left-out", calls, succeeded };
    if (succeeded > 0) return { name: tool.name, outcome: "reached", calls, succeeded };
    return { name: tool.name, outcome: "not-reached", calls, succeeded, message: refusal ?? "No call was made." };
  });
  const passed =
    !stopped &&
    results.some(({ outcome }) => outcome === "reached") &&
    findings.every(({ level }) => level !== "error");
  const server = info && { name: info.name, version: info.version };
  return {
    format: 1,
    seed,
    passed,
    server,
    calls: budget.calls,
    durationMs: Math.round(budget.elapsedMs),
    findings,
    tools: results,
    stopped,
    notes,
  };
}

function choose(listed: FuzzedTool[], { tools = [], allTools }: FuzzOptions): FuzzedTool[] {
  const names = listed.map(({ name }) => name);
  const unknown = tools.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new FuzzUsageError(`The server lists no tool "${unknown}".${didYouMean(unknown, names)}`);
  return listed.filter(({ name, isReadOnly }) => allTools || isReadOnly || tools.includes(name));
}

/** Gives a note for each request that failed. */
async function startFrom(
  caller: FuzzCaller,
  recipes: Recipes,
  listed: FuzzedTool[],
  { from, signal }: FuzzOptions,
): Promise<string[]> {
  const { client, log } = caller.line;
  const run = new SavedRun(client, { log });
  const notes: string[] = [];
  for (const request of from?.requests ?? []) {
    if (signal?.aborted || caller.line.loss) break;
    const outcome = await run.run(request, signal);
    const { method, params, status, failures, durationMs, result, error } = outcome;
    if (status !== "pass")
      notes.push(`Request ${(from?.requests.indexOf(request) ?? 0) + 1} of the file failed: ${failures[0]}`);
    const tool = method === "tools/call" ? listed.find(({ name }) => name === params?.name) : undefined;
    if (!tool || !(result || error instanceof RpcError)) continue;
    const args = isObject(params?.arguments) ? params.arguments : {};
    const call = caller.record({ tool, args }, replyOf(tool, outcome), { durationMs });
    recipes.adopt(call);
    caller.pool.give(call);
    // A write such as signing in may be needed by calls that name nothing of it.
    if (tool.action !== "read") caller.prelude = caller.history.filter((step) => step.tool.action !== "read");
  }
  return notes;
}
