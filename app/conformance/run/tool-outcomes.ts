// What came of each tool over a whole run.

import { dig, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { textsOf } from "../../../protocol/mcp/result-text.ts";
import type { Revision } from "../../../protocol/mcp/revisions.ts";
import { isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText } from "../../driver/describe.ts";
import { readsAsFailure } from "../../driver/failed-result.ts";
import type { ToolOutcome } from "../report.ts";

export type CallOutcome = Omit<ToolOutcome, "name">;

const MESSAGE_LENGTH = 300;

/** Whether a result reads like a failure, whatever its `isError` says. */
export function looksFailed(result: JsonObject): boolean {
  return readsAsFailure(textsOf(result).join(" "));
}

export function outcomeOfResult(result: JsonObject): CallOutcome {
  if (result.resultType === "input_required") return errored("It asked for input again after each refusal.");
  return result.isError === true || looksFailed(result)
    ? errored(textsOf(result).join(" ") || "It gave no reason.")
    : { outcome: "succeeded" };
}

export function outcomeOfCall(call: WireCall, waitedMs: number): CallOutcome {
  const result = resultOf(call);
  if (result) return outcomeOfResult(result);
  if (isAnswered(call)) {
    const message = dig(call.response?.value, "error", "message");
    return errored(typeof message === "string" ? message : briefly(call.response?.value));
  }
  const wasGivenUp = call.cancellation || call.request.http?.end?.outcome === "aborted";
  if (call.request.conversation.ended && !wasGivenUp) return errored("The server went down during the call.");
  if (answerText(call) !== "no answer" && !wasGivenUp) return errored(`It got ${answerText(call)}.`);
  const how = call.progress.length > 0 ? "It reported progress, and was cancelled after" : "No answer came within";
  return {
    outcome: "silent",
    message: `${how} ${waitedMs < 2000 ? Math.round(waitedMs / 100) / 10 : Math.round(waitedMs / 1000)} s.`,
  };
}

export function errored(text: string): CallOutcome {
  const line = text.slice(0, MESSAGE_LENGTH).replace(/\s+/g, " ").trim();
  return { outcome: "errored", message: text.length > MESSAGE_LENGTH ? `${line}…` : line };
}

export class ToolOutcomes {
  readonly #uncalled = new Map<string, string>();
  readonly #called = new Map<string, Map<Revision, CallOutcome>>();
  readonly #saved = new Map<string, CallOutcome>();

  listed(name: string, whyUncalled: string): void {
    this.#uncalled.set(name, whyUncalled);
  }

  /** A later call in the same revision is a better try, and replaces it. */
  called(name: string, revision: Revision, outcome: CallOutcome): void {
    this.#called.set(name, (this.#called.get(name) ?? new Map()).set(revision, outcome));
  }

  /** A call from a requests file says more than one with made-up arguments. Its first failure stands. */
  saved(name: string, outcome: CallOutcome): void {
    if ((this.#saved.get(name)?.outcome ?? "succeeded") === "succeeded") this.#saved.set(name, outcome);
  }

  /** In the order of the server's list. */
  get all(): ToolOutcome[] {
    return [...new Set([...this.#uncalled.keys(), ...this.#saved.keys()])].map((name) => ({
      name,
      ...(this.#saved.get(name) ?? this.#overRevisions(name)),
    }));
  }

  #overRevisions(name: string): CallOutcome {
    const seen = [...(this.#called.get(name) ?? [])];
    if (seen.length === 0) return { outcome: "not-called", message: this.#uncalled.get(name) };
    const worked = seen.filter(([, { outcome }]) => outcome === "succeeded").map(([revision]) => revision);
    const [revision, failure] = seen.find(([, { outcome }]) => outcome !== "succeeded") ?? [];
    if (!failure) return { outcome: "succeeded" };
    if (worked.length === 0) return failure;
    return { ...failure, message: `In ${revision}, though not in ${worked.sort().at(-1)}: ${failure.message}` };
  }
}
