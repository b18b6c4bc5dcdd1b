import { recall } from "../../protocol/collections/maps.ts";
import { canonicalJson, dig, isObject, type JsonObject, listOf } from "../../protocol/json/json.ts";
import { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import { type ElicitationRequest, LISTS, type LogLevel, type SamplingRequest } from "../../protocol/mcp/messages.ts";
import { between, REVISIONS } from "../../protocol/mcp/revisions.ts";
import type { WireEntry } from "../../protocol/wire/wire-log.ts";
import type { RunningCall } from "../core/call.ts";
import { BUILT_IN_METHODS } from "../core/methods.ts";
import type { Call } from "../definitions.ts";
import { declareOffer, offerIn } from "../faults/offer.ts";
import { fitDescription } from "../features/revision-fit.ts";
import type { ServerOptions } from "../options.ts";
import { coreOf, createServer, type Server } from "../server.ts";
import { RecordedAnswers } from "./answers.ts";
import { type RecordedCall, type RecordedStep, recordedCalls, recordedLists, recordedServer } from "./recorded.ts";
import { fits } from "./request-index.ts";
import { mockReplyOf } from "./to-reply.ts";

/** These belong to the connection, so the core answers them afresh. */
const LIVE_METHODS = ["initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen"];
/** These get the error that names the nearest match, even if the recording has none of them. */
const USUAL_METHODS = ["tools/call", "prompts/get", "resources/read", "completion/complete"];

/** A server that answers each request as the recorded one answered the same method and parameters. */
export function createReplay(entries: readonly WireEntry[], options: ServerOptions = {}): Server {
  const all = recordedCalls(entries);
  if (!all.some(({ result }) => result)) throw new Error("This recording has no MCP request that a server answered.");
  const { revision, info, capabilities, instructions } = recordedServer(all);
  const server = createServer(
    { name: "replay", version: "0.0.0", ...(isObject(info) && info) },
    // Results of an older revision lack what a newer one requires, while an older client skips what it doesn't know.
    { ...options, revisions: options.revisions ?? (revision && between(REVISIONS[0], revision)) },
  );
  server.instructions(typeof instructions === "string" ? instructions : undefined);
  const guessed = Object.fromEntries(Object.values(LISTS).map(({ capability }) => [capability, {}]));
  server.capabilities({ logging: false, ...(isObject(capabilities) ? capabilities : guessed) });

  const calls = all.filter(({ method }) => !LIVE_METHODS.includes(method));
  const answers = new RecordedAnswers(calls);
  const recordedTasks = new Set(calls.map(({ params }) => params.taskId));
  // Each session hears a repeated request's answers from the start.
  const turns = new Map<string | undefined, Map<RecordedCall[], number>>();
  server.on("disconnect", ({ sessionId }) => void (sessionId && turns.delete(sessionId)));

  const listMethods = Object.values(LISTS).map(({ method }) => method);
  for (const method of new Set([...USUAL_METHODS, ...listMethods, ...calls.map((call) => call.method)])) {
    server.method(method, async (params, call) => {
      // A fault may have added a tool of its own, which may have started a task.
      const isLive =
        method === "tools/call"
          ? server.has("tools", String(params.name))
          : method.startsWith("tasks/") && typeof params.taskId === "string" && !recordedTasks.has(params.taskId);
      const builtIn = isLive && BUILT_IN_METHODS[method];
      if (builtIn) return builtIn.run(params, call as RunningCall, coreOf(server));
      const candidates = answers.find(method, params);
      const taken = recall(turns, call.sessionId, () => new Map<RecordedCall[], number>());
      const turn = taken.get(candidates) ?? 0;
      const { result = {}, error } = await act(
        candidates[Math.min(turn, candidates.length - 1)] as RecordedCall,
        candidates,
        call,
      );
      taken.set(candidates, turn + 1);
      if (error !== undefined) throw RpcError.received(error);
      const isLastPage = method === "tools/list" && Array.isArray(result.tools) && !result.nextCursor;
      const added = server.list("tools").map((tool) => fitDescription("tools", tool, call.revision));
      return isLastPage ? { ...result, tools: [...listOf(result.tools), ...added] } : result;
    });
  }
  declareOffer(server, () => {
    const answered = calls.filter(({ result }) => result);
    const replies = answered.map((call) => mockReplyOf(call, undefined));
    return offerIn({
      lists: recordedLists(calls),
      methods: answered.map(({ method }) => method),
      replies,
      isReplay: true,
    });
  });
  return server;
}

/** Sends what the server sent on its way. A client that replies as in another recorded call gets that call's answer. */
async function act(due: RecordedCall, candidates: RecordedCall[], call: Call): Promise<RecordedCall> {
  let recorded = due;
  for (let index = 0; index < recorded.steps.length; index++) {
    const step = recorded.steps[index] as RecordedStep;
    if (!step.asks) notify(step, call);
    const reply = step.asks && (await ask(step, call));
    if (!reply) continue;
    const replies = ({ steps }: RecordedCall): unknown => steps[index]?.asks?.reply;
    const choices = [recorded, ...candidates];
    recorded =
      choices.find((other) => canonicalJson(replies(other)) === canonicalJson(reply)) ??
      choices.find((other) => fits(replies(other), reply)) ??
      choices.find((other) => dig(replies(other), "action") === dig(reply, "action")) ??
      recorded;
  }
  // A client may drop progress that reaches it in the same read as the answer.
  if (recorded.steps.some(({ method }) => method === "notifications/progress")) await call.sleep(20);
  return recorded;
}

function notify({ method, params }: RecordedStep, call: Call): void {
  const { progress, total, message, level, data, logger } = params;
  if (method === "notifications/progress") call.progress(Number(progress), total as number, message as string);
  else if (method === "notifications/message") call.log(level as LogLevel, data, logger as string);
  else call.notify(method, params);
}

/** A client that can't be asked gets the recorded answer without the question. */
async function ask({ method, params, asks }: RecordedStep, call: Call): Promise<JsonObject | undefined> {
  const { elicitation, sampling, roots } = call.client.capabilities;
  const { _meta, ...request } = params;
  if (method === "elicitation/create" && elicitation) return call.elicit(request as ElicitationRequest, asks?.key);
  if (method === "sampling/createMessage" && sampling) return call.sample(request as SamplingRequest, asks?.key);
  return method === "roots/list" && roots ? { roots: await call.listRoots(asks?.key) } : undefined;
}
