// One question to a model, through the AI SDK.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, jsonSchema, type LanguageModel, type ModelMessage, RetryError, streamText } from "ai";
import { dig, type JsonObject, objectAt, stringifyJson, tryParseJson } from "../../protocol/json/json.ts";
import { Redactor } from "../../protocol/secrets/redact.ts";
import { errorText } from "../../protocol/text/error-text.ts";
import { clip, formatDuration } from "../../protocol/text/format.ts";
import type { HttpFetch } from "../../protocol/transport/http.ts";
import { MODEL_LIMITS, type Model, PROVIDERS, ProviderError, type TokenUsage } from "./model.ts";
import { safeName } from "./toolbox.ts";

// The SDK would print them among a report's lines.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface ModelQuestion {
  system?: string;
  messages: ModelMessage[];
  tools?: { name: string; description?: string; inputSchema: JsonObject }[];
  toolChoice?: "auto" | "required" | "none";
  maxOutputTokens: number;
  temperature?: number;
  stopSequences?: string[];
  signal?: AbortSignal;
  onText?(piece: string): void;
}

export interface ModelReply {
  text: string;
  /** `input` is the model's own text where that isn't JSON. */
  calls: { id: string; name: string; input: unknown }[];
  /** The reply as the next question must repeat it. */
  messages: ModelMessage[];
  /** It ran out of tokens. */
  isCut: boolean;
  usage: TokenUsage;
}

/** Rejects with a `ProviderError`, or with the reason of `signal`. */
export async function askModel(model: Model, question: ModelQuestion): Promise<ModelReply> {
  const { tools = [], signal, onText, ...settings } = question;
  const { timeoutMs = MODEL_LIMITS.timeoutMs, retries = 2 } = model;
  const ended = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  function waitAnew(): void {
    clearTimeout(timer);
    timer = setTimeout(
      () => ended.abort(new ProviderError("unreachable", `It was silent for ${formatDuration(timeoutMs)}.`)),
      timeoutMs,
    );
  }
  const abortSignal = AbortSignal.any(signal ? [signal, ended.signal] : [ended.signal]);
  try {
    waitAnew();
    const stream = streamText({
      ...settings,
      model: languageModel(model, platformFetch(model.fetch, waitAnew)),
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          { description, inputSchema: jsonSchema(inputSchema) },
        ]),
      ),
      maxRetries: retries,
      abortSignal,
      onError() {},
    });
    const calls: ModelReply["calls"] = [];
    for await (const part of stream.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") onText?.(part.text);
      if (part.type === "tool-call") calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
    }
    abortSignal.throwIfAborted();
    const [text, reason, usage, response] = await Promise.all([
      stream.text,
      stream.finishReason,
      stream.usage,
      stream.response,
    ]);
    if (reason === "error" || (reason === "other" && (await stream.rawFinishReason) === undefined))
      throw new Error("Response stream ended without a finish reason.");
    const messages = response.messages.filter(({ role }) => role === "assistant").map(withLegalCalls);
    const { inputTokens: input, outputTokens: output = 0 } = usage;
    const counted = input ? { input, output } : estimate(question, [text, calls]);
    return { text, calls, messages, isCut: reason === "length", usage: counted };
  } catch (error) {
    signal?.throwIfAborted();
    throw explained(ended.signal.reason ?? error, model);
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

function languageModel({ provider, name, url, key }: Model, fetch: typeof globalThis.fetch): LanguageModel {
  // People paste the address of the endpoint as often as its base.
  const baseURL = url.replace(/(\/chat\/completions|\/messages)?\/*$/, "");
  if (provider === "anthropic") {
    const headers = { "anthropic-dangerous-direct-browser-access": "true" };
    return createAnthropic({ baseURL, apiKey: key ?? "", headers, fetch })(name);
  }
  return createOpenAICompatible({
    name: provider,
    baseURL,
    apiKey: key,
    includeUsage: true,
    fetch,
    // OpenAI's reasoning models refuse the older name, and many other servers know only that.
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [baseURL === PROVIDERS.openai.url ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    }),
  })(name);
}

/** Ours knows proxies and the relay. No redirect is followed, since the key would go along. */
function platformFetch(fetch: HttpFetch, onHeard: () => void): typeof globalThis.fetch {
  return async (url, init) => {
    // In some browsers the SDK's own User-Agent fails the CORS preflight.
    const headers = Object.fromEntries([...new Headers(init?.headers)].filter(([name]) => name !== "user-agent"));
    const signal = init?.signal ?? undefined;
    const request = { method: "POST", headers, body: String(init?.body), signal, redirect: "manual" } as const;
    const response = await fetch(String(url), request).catch((error: unknown) => {
      throw new ProviderError("unreachable", errorText(error));
    });
    onHeard();
    if (response.type === "opaqueredirect" || (response.status >= 300 && response.status < 400))
      throw new ProviderError("refused", "It redirects. Give the address that it leads to.");
    const reader = response.body?.getReader();
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const step = await reader?.read();
        onHeard();
        if (step?.done === false) controller.enqueue(step.value);
        else controller.close();
      },
      cancel: (reason) => reader?.cancel(reason),
    });
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };
}

/** Providers refuse a history in which a call has an illegal name, or arguments that are no object. */
function withLegalCalls(message: ModelMessage): ModelMessage {
  if (message.role !== "assistant" || typeof message.content === "string") return message;
  const content = message.content.map((part) =>
    part.type === "tool-call" ? { ...part, toolName: safeName(part.toolName), input: objectAt(part.input) } : part,
  );
  return { ...message, content };
}

/** It only has to keep the cap in force, which is not worth loading a vocabulary for. */
function estimate({ system, messages, tools }: ModelQuestion, reply: unknown): TokenUsage {
  const count = (value: unknown): number => Math.ceil(stringifyJson(value).length / 4);
  return { input: count([system, messages, tools]), output: count(reply), isEstimate: true };
}

function explained(thrown: unknown, { url, key }: Model): ProviderError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const status = APICallError.isInstance(error) && error.statusCode !== 200 ? error.statusCode : undefined;
  const body = APICallError.isInstance(error) ? error.responseBody : undefined;
  const said = dig(tryParseJson(body ?? ""), "error", "message") ?? (body || dig(error, "message"));
  const words = typeof said === "string" ? said : errorText(error);
  const kind = error instanceof ProviderError ? error.kind : kindOf(status, dig(error, "type"));
  const what = {
    key: key ? "refused the key" : "wants a key",
    "rate-limit": "has a rate limit or a quota that is used up",
    unreachable: "can't be reached",
    refused: "refused the request",
    broken: status ? "failed" : "gave no whole answer",
  }[kind];
  const isBaseInDoubt = (status === 404 || kind === "broken") && new URL(url).pathname === "/";
  // Providers repeat a wrong key.
  const quoted = clip(new Redactor(key ? [key] : []).text(words).replace(/\s+/g, " "), 500);
  const head = `The model's provider at ${new URL(url).host} ${what}${status ? ` (HTTP ${status})` : ""}`;
  return new ProviderError(kind, `${head}: ${quoted}${isBaseInDoubt ? "\nIts address usually ends in /v1." : ""}`);
}

/** An error inside a stream has a type and no status. */
function kindOf(status: number | undefined, type: unknown): ProviderError["kind"] {
  if (status === 401 || status === 403) return "key";
  if (status === 429 || type === "rate_limit_error") return "rate-limit";
  return status !== undefined && status < 500 ? "refused" : "broken";
}
