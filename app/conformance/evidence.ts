import type { Conversation, HttpExchange, WireMessage } from "../../protocol/traffic.ts";
import type { WireEntry } from "../../protocol/wire-log.ts";
import type { History } from "./history.ts";
import type { Evidence } from "./outcome.ts";

const FRAMES_SHOWN = 4;

/** The wire entries behind some evidence, each once and in the log's order. */
export function entriesOf(evidence: Evidence[]): WireEntry[] {
  const entries = new Set(evidence.flatMap(expand));
  return [...entries].filter((entry) => entry !== undefined).sort((a, b) => a.seq - b.seq);
}

/** What opened a conversation, and so has to be sent again before anything in it can be repeated. */
export function setupOf({ stream, initialize, initialized }: Conversation, history: History): WireEntry[] {
  const opening = initialize?.request;
  return entriesOf([
    history.processStart,
    stream?.request,

    stream?.frames.find(({ event }) => event === "endpoint"),
    opening?.entry,
    opening?.http?.response,
    initialized?.entry,
  ]);
}

/** The things that a failure is about. Two failures that share one may have one cause. */
export function subjectsOf(evidence: Evidence): object[] {
  if (!evidence) return [];
  if ("seq" in evidence) return [evidence];
  if ("sent" in evidence) return [evidence, ...evidence.sent.slice(0, 1).flatMap(({ call }) => call ?? [])];
  if ("progress" in evidence) return [evidence, ...subjectsOf(evidence.request)];
  const { entry, call, http } = evidence;
  return [entry, call, http?.request.method === "POST" ? http : undefined].filter((subject) => subject !== undefined);
}

export function conversationOf(evidence: Evidence): Conversation | undefined {
  if (!evidence || "seq" in evidence) return undefined;
  return "conversation" in evidence ? evidence.conversation : evidence.request.conversation;
}

function expand(evidence: Evidence): (WireEntry | undefined)[] {
  if (!evidence || "seq" in evidence) return [evidence];
  if ("sent" in evidence) return ofExchange(evidence);
  if (!("progress" in evidence)) return [...ofMessage(evidence), ...ofMessage(evidence.call?.request)];
  const { request, response } = evidence;
  return [...ofMessage(request), ...(!response && request.http ? ofExchange(request.http) : ofMessage(response))];
}

function ofMessage(message: WireMessage | undefined): (WireEntry | undefined)[] {
  return [message?.entry, message?.http?.request, message?.http?.response];
}

function ofExchange({ request, response, body, frames, end }: HttpExchange): (WireEntry | undefined)[] {
  return [request, response, body, ...frames.slice(0, FRAMES_SHOWN), frames.at(-1), end];
}
