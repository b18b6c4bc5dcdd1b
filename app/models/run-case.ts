// Puts one case to a model, several times.
import { isReadOnly } from "../../protocol/mcp/messages.ts";
import type { Redactor } from "../../protocol/secrets/redact.ts";
import { clip } from "../../protocol/text/format.ts";
import type { WireLog } from "../../protocol/wire/wire-log.ts";
import type { Client } from "../client/client.ts";
import { ConnectionError } from "../client/errors.ts";
import { perform } from "../client/perform.ts";
import type { EvalCase } from "./eval-file.ts";
import { answerOf, type Confusion, judgeTurn } from "./judge-turn.ts";
import type { Model, TokenUsage } from "./model.ts";
import type { ToolSource } from "./toolbox.ts";
import { type ModelCall, runTurn } from "./turn.ts";

export interface EvalOptions {
  model: Model;
  client: Client;
  source: ToolSource;
  runs: number;
  /** The percentage of its runs that a case must pass. */
  passRate: number;
  /** The tools to run besides those annotated `readOnlyHint`. */
  mayWrite: readonly string[] | "all";
  maxSteps?: number;
  maxTokens?: number;
  log?: WireLog;
  redactor?: Redactor;
}

export interface CaseRun {
  failures: string[];
  confusions: Confusion[];
  calls: { tool: string; arguments: unknown; status: ModelCall["status"] }[];
  answer: string;
  tokens: TokenUsage;
  durationMs: number;
}

export interface CaseOutcome {
  name: string;
  status: "pass" | "fail";
  passedRuns: number;
  runs: CaseRun[];
}

/** An error would make the model try other tools, and be judged for that. */
const WITHHELD = "This is a dry run, so there is no result. Go on as if the call had succeeded.";

/** Rejects with a `ProviderError` or a `ConnectionError`, since neither is the model's failure. */
export async function runCase(evalCase: EvalCase, options: EvalOptions): Promise<CaseOutcome> {
  const runs: CaseRun[] = [];
  while (runs.length < options.runs) runs.push(await runOnce(evalCase, options));
  const passedRuns = runs.filter(({ failures }) => failures.length === 0).length;
  const status = passedRuns * 100 >= options.passRate * runs.length ? "pass" : "fail";
  return { name: nameOfCase(evalCase, options.redactor), status, passedRuns, runs };
}

export function nameOfCase({ name, prompt }: EvalCase, redactor?: Redactor): string {
  return name ?? clip((redactor?.text(prompt) ?? prompt).trim().replace(/\s+/g, " "), 100);
}

async function runOnce({ prompt, expect }: EvalCase, options: EvalOptions): Promise<CaseRun> {
  const { model, client, source, mayWrite, maxSteps, maxTokens, log, redactor } = options;
  const start = performance.now();
  const turn = await runTurn(prompt, {
    model,
    sources: [source],
    maxSteps,
    maxTokens,
    async runTool({ tool }, args) {
      if (!isReadOnly(tool) && mayWrite !== "all" && !mayWrite.includes(tool.name)) return { withheld: WITHHELD };
      const params = { name: tool.name, arguments: args };
      const performed = await perform(client, "tools/call", params, { log, judgesOutput: false });
      if ("error" in performed && performed.error instanceof ConnectionError) throw performed.error;
      return performed;
    },
  });
  const calls = turn.steps.flatMap((step) => step.calls);
  return {
    ...judgeTurn(expect, turn, redactor),
    calls: calls.map(({ name, arguments: args, status }) => ({ tool: name, arguments: args, status })),
    answer: answerOf(turn),
    tokens: turn.usage,
    durationMs: Math.round(performance.now() - start),
  };
}
