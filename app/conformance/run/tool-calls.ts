import { dig, isObject, type JsonObject, listOf, objectAt } from "../../../protocol/json/json.ts";
import { sampleOf } from "../../../protocol/json-schema/sample.ts";
import { isFinished, isReadOnly, META, type TaskStatus } from "../../../protocol/mcp/messages.ts";
import { has, LATEST_HANDSHAKE_REVISION } from "../../../protocol/mcp/revisions.ts";
import { headerParamsOf } from "../../../protocol/mcp/routing-headers.ts";
import { resultOf, taskIn } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { wasAccepted } from "../../driver/connector.ts";
import { textOf } from "../../driver/describe.ts";
import type { ProbeRequestOptions } from "../../driver/driver.ts";
import { readPagedList } from "../../driver/lists.ts";
import { standInAnswersTo } from "../../driver/stand-in.ts";
import { CheckUsageError } from "./errors.ts";
import type { Callable, Subject, ToolRun } from "./subject.ts";
import { type CallOutcome, errored, outcomeOfCall, outcomeOfResult } from "./tool-outcomes.ts";

export interface ToolCallOptions extends ProbeRequestOptions {
  /** Laid over the name and the arguments. */
  params?: JsonObject;
}

/** How long a tool that nobody named may report progress. A slow tool breaks no rule, so it is not worth a long wait. */
const UNNAMED_TOOL_MS = 3000;
/** A tool that took longer is called again only to be cancelled. */
export const SLOW_TOOL_MS = 1000;
const MAX_ROUNDS = 4;

/** The tools that the user named, and those that promise to change nothing. */
export async function callableTools(server: Subject): Promise<Callable[]> {
  const { calls = [], noCalls } = server.options;
  const { items, isWhole } = await server.listing("tools");
  const tools = new Map(items.toReversed().map((tool) => [tool.name, tool]));
  const readOnly = noteReadOnly(server, items);
  for (const name of [...tools.keys()].reverse())
    if (typeof name === "string") server.tools.listed(name, whyUncalled(noCalls, readOnly.has(name), tools.get(name)));
  const missing = calls.find(({ name }) => !tools.has(name));
  if (missing && isWhole && !noCalls && server.run.spoken.length === 1) {
    throw new CheckUsageError(`The server lists no tool "${missing.name}".`);
  }
  const unnamed = [...tools.keys()].filter(
    (name) => readOnly.has(name) && !calls.some((call) => call.name === name) && hasArguments(tools.get(name)),
  );
  const wanted = [...unnamed.reverse().map((name) => ({ name, arguments: undefined })), ...calls];
  return (noCalls ? [] : wanted).flatMap(({ name, arguments: given }, index) => {
    const tool = tools.get(name);
    if (!tool || typeof name !== "string") return [];
    const args = given ?? argumentsFor(tool);
    return [{ name, tool, args, isReadOnly: readOnly.has(name), isNamed: index >= unnamed.length }];
  });
}

function whyUncalled(noCalls: boolean | undefined, isReadOnly: boolean, tool?: JsonObject): string {
  if (noCalls) return "No calls were allowed.";
  if (!isReadOnly) return "It may write.";
  return hasArguments(tool)
    ? "The run's limit on calls was reached first."
    : "No arguments could be made to fit its schema.";
}

/** Without a sample, a call would have no arguments, and the tool's refusal would be the check's own doing. */
function hasArguments(tool: JsonObject = {}): boolean {
  const { inputSchema } = tool;
  return isObject(sampleOf(inputSchema)) || listOf(dig(inputSchema, "required")).length === 0;
}

export function argumentsFor(tool: JsonObject, optional = false): JsonObject {
  const sample = sampleOf(tool.inputSchema, { optional });
  return objectAt(sample);
}

/**
 * The oldest revision has no annotations, so a newer one is asked which tools only read. It comes before anything else,
 * because over stdio it takes another process, and what the first one listed or subscribed to would be lost.
 */
export async function borrowAnnotations(server: Subject): Promise<void> {
  const { run, wire, revision, options, scoreboard } = server;
  const isUnasked = options.revision === revision && !options.noCalls && !has(revision, "toolAnnotations");
  if (!isUnasked || !server.declares("tools")) return;
  scoreboard.revision = LATEST_HANDSHAKE_REVISION;
  try {
    const { session } = await run.connector.open(LATEST_HANDSHAKE_REVISION);
    if (!session || !wasAccepted(session.opening)) return;
    const { items } = await readPagedList(
      "tools",
      (method, params) => session.request(method, params),
      wire.options.limits,
    );
    await run.connector.close(session);
    noteReadOnly(server, items);
  } finally {
    scoreboard.revision = revision;
  }
}

export function readOnlyTools(server: Subject): Set<unknown> {
  return server.once("read-only tools", () => new Set<unknown>());
}

/** Gives the names of the tools that promise to change nothing, in this revision or a newer one. */
function noteReadOnly(server: Subject, tools: JsonObject[]): Set<unknown> {
  const readOnly = readOnlyTools(server);
  for (const tool of tools) {
    if (isReadOnly(tool)) readOnly.add(tool.name);
    else if (tool.annotations) readOnly.delete(tool.name);
  }
  return readOnly;
}

/** One `tools/call`. */
export async function callOnce(server: Subject, callable: Callable, options: ToolCallOptions = {}): Promise<WireCall> {
  const { name, tool, args, isNamed } = callable;
  await server.relistIfUnknown("tools", name);
  const workingMs = isNamed ? undefined : UNNAMED_TOOL_MS;
  const headerParams = headerParamsOf(tool.inputSchema).params;
  const params = { name, arguments: args, ...options.params };
  return server.request("tools/call", params, { workingMs, mayIgnore: true, headerParams, ...options });
}

/** Calls a tool as a thorough client would: with progress and logs, answering its questions, and seeing a task through. */
export async function runTool(server: Subject, callable: Callable, options?: ToolCallOptions): Promise<ToolRun> {
  const session = await server.session();
  await server.relistIfUnknown("tools", callable.name);
  const [startedAt, heardBefore] = [performance.now(), session.heard.length];
  const needsTask = taskSupportOf(server, callable.tool) === "required";
  const settings = options ?? { meta: attentiveMeta(server), params: needsTask ? { task: {} } : {} };
  const calls = await withInput((input) =>
    callOnce(server, callable, { ...settings, params: { ...settings.params, ...input } }),
  );
  const task = taskIn(calls.at(-1)?.response);
  const last = calls.at(-1) as WireCall;
  const waitedMs = (last.cancellation?.entry.at ?? last.request.http?.end?.at ?? 0) - last.request.entry.at;
  const outcome = task ? await followTask(server, task) : outcomeOfCall(last, Math.max(0, waitedMs));
  return {
    ...callable,
    calls,
    outcome,
    heard: session.heard.slice(heardBefore),
    durationMs: performance.now() - startedAt,
  };
}

/** Repeats a request with the input that it asks for, a few times at most. */
export async function withInput(request: (input: JsonObject) => Promise<WireCall>): Promise<WireCall[]> {
  const calls = [await request({})];
  for (let result = resultOf(calls[0]); result?.resultType === "input_required" && calls.length < MAX_ROUNDS; ) {
    const inputResponses = result.inputRequests === undefined ? undefined : standInAnswersTo(result.inputRequests);
    calls.push(await request({ inputResponses, requestState: result.requestState }));
    result = resultOf(calls.at(-1));
  }
  return calls;
}

export function taskSupportOf(server: Subject, tool: JsonObject): unknown {
  const isOffered = has(server.revision, "coreTasks") && server.declares("tasks.requests.tools.call");
  return isOffered ? (dig(tool, "execution", "taskSupport") ?? "forbidden") : undefined;
}

/** Polls a task to its end and fetches its result. One that takes too long is cancelled. */
async function followTask(server: Subject, { taskId }: { taskId: string }): Promise<CallOutcome> {
  const isCore = has(server.revision, "coreTasks");
  const patienceMs = Math.min(server.wire.timeoutMs, UNNAMED_TOOL_MS);
  const deadline = performance.now() + patienceMs;
  const ask = (method: string, params?: JsonObject, options?: ProbeRequestOptions): Promise<WireCall> =>
    server.request(method, { taskId, ...params }, options);
  for (let pauseMs = 10; performance.now() < deadline; pauseMs = Math.min(pauseMs * 2, 500)) {
    const state = resultOf(await ask("tasks/get"));
    if (!state || isFinished(state.status as TaskStatus)) {
      const result = state && isCore ? resultOf(await ask("tasks/result")) : state?.result;
      if (isObject(result)) return outcomeOfResult(result);
      return errored(textOf(state?.statusMessage ?? dig(state, "error", "message") ?? "Its task gave no result."));
    }
    if (isCore && (pauseMs === 10 || state.status === "input_required")) {
      await ask("tasks/result", {}, { waitMs: Math.max(1, deadline - performance.now()), mayIgnore: true });
    } else if (state.status === "input_required" && !isCore) {
      await ask("tasks/update", { inputResponses: standInAnswersTo(state.inputRequests) });
    } else await server.wire.pause(pauseMs);
  }
  if (!isCore || server.declares("tasks.cancel")) await ask("tasks/cancel");
  return { outcome: "silent", message: `Its task was still working after ${patienceMs / 1000} s.` };
}

/** Tokens alternate between the two types that they may have. */
export function attentiveMeta(server: Subject): JsonObject {
  const number = server.wire.nextId() + 1000;
  const tokens = server.once("progress tokens", () => ({ count: 0 }));
  const progressToken = tokens.count++ % 2 === 0 ? number : `progress-${number}`;
  return { progressToken, ...(!has(server.revision, "setLogLevel") && { [META.logLevel]: "debug" }) };
}

/** The runs that fit, quickest first, so that a probe which repeats a call costs little. Read-only tools lead. */
export function quickestRuns(server: Subject, fits: (run: ToolRun) => unknown): ToolRun[] {
  const order = (a: ToolRun, b: ToolRun): number =>
    Number(b.isReadOnly) - Number(a.isReadOnly) || a.durationMs - b.durationMs;
  return server.toolRuns.filter(fits).sort(order);
}

export function quickestRun(server: Subject, fits: (run: ToolRun) => unknown = () => true): ToolRun | undefined {
  return quickestRuns(server, fits)[0];
}
