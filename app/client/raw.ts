import { dig, tryParseJson } from "../../protocol/json/json.ts";
import { isAnswer, kindOf } from "../../protocol/mcp/jsonrpc.ts";
import { deferred, untilAborted } from "../../protocol/time/waiting.ts";
import { cancelled } from "./channel.ts";
import type { ClientContext } from "./context.ts";
import type { ClientEra } from "./eras/era.ts";
import { ConnectionError } from "./errors.ts";
import { overlay } from "./http-link.ts";

/** How long to listen on a shared channel after a text that calls for no answer, in case an error comes. */
const COMPLAINT_WAIT_MS = 500;

export interface RawOptions {
  /** Laid over those that the client would send. An empty value takes one away. */
  headers?: Record<string, string>;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface RawReply {
  /** The status of the POST, where there was one. */
  status?: number;
  /** What came back for it. On stdio and HTTP+SSE, that is the answers with its ids and any error without one. */
  messages: unknown[];
}

/** Sends any text at all, and reports what comes of it without judging. */
export function sendRaw(context: ClientContext, era: ClientEra, text: string, options: RawOptions): Promise<RawReply> {
  const { channel } = era;
  const sent = tryParseJson(text);
  const method = dig(sent, "method");
  const needed = typeof method === "string" ? era.headersFor(method, dig(sent, "params")) : undefined;
  const given = Object.entries(options.headers ?? {}).map(([name, value]) => [name, value || undefined]);
  const headers = { ...overlay(needed ?? {}, Object.fromEntries(given)), ...Object.fromEntries(given) };
  const requests = [sent].flat().filter((message) => kindOf(message) === "request");
  const unanswered = new Set(requests.map((request) => String(dig(request, "id"))));
  const timeouts = context.timeouts(options);
  const reply: RawReply = { messages: [] };

  return channel.jobs.run(options.signal, async (signal) => {
    const { promise: answered, resolve: onAnswered } = deferred();
    function answers(value: unknown): boolean {
      const id = dig(value, "id") ?? null;
      return isAnswer(kindOf(value)) && (id === null || unanswered.has(String(id)));
    }
    function onMessage(value: unknown): void {
      reply.messages.push(value);
      if (!answers(value)) return;
      // An error without an id is about the whole text.
      if (!unanswered.delete(String(dig(value, "id")))) unanswered.clear();
      if (unanswered.size === 0) onAnswered();
    }
    function observe(value: unknown): void {
      if (answers(value)) onMessage(value);
    }
    function onStatus(status: number): void {
      reply.status = status;
    }

    channel.observers.add(observe);
    try {
      const isWaiting = (): boolean => unanswered.size > 0;
      await channel.post(text, { ...timeouts, headers, signal, onStatus, onMessage, isWaiting });
      if (channel.transport.kind === "http") return reply;
      const waitMs = requests.length > 0 ? timeouts.timeoutMs : COMPLAINT_WAIT_MS;
      await context.clock.endsWithin(waitMs, untilAborted(answered, signal));
      if (signal.aborted) throw channel.closedBy ?? cancelled(signal);
      return reply;
    } catch (error) {
      const response = error instanceof ConnectionError ? error.details.response : undefined;
      if (!response && reply.messages.length === 0) throw error;
      const body = reply.messages.length === 0 ? tryParseJson(response?.body ?? "") : undefined;
      return body === undefined ? reply : { ...reply, messages: [body].flat() };
    } finally {
      channel.observers.delete(observe);
    }
  });
}
