// A reverse proxy that changes only what one hop must: Host, and the headers that describe a connection.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { OriginPolicy } from "../../../mock-server/transports/http/cors.ts";
import { type HeaderList, headerValue, JSON_TYPE } from "../../../protocol/http.ts";
import { ErrorCode } from "../../../protocol/jsonrpc.ts";
import { LimitError } from "../../../protocol/limits.ts";
import { ExchangeRecorder } from "../../../protocol/recorder.ts";
import type { WireLog } from "../../../protocol/wire-log.ts";
import type { NodeFetch } from "../../client/node/fetch.ts";
import type { HttpTarget } from "../../client/options.ts";
import { decodingRecorder } from "./decoding-recorder.ts";

export interface HttpTapOptions {
  target: HttpTarget;
  fetch: NodeFetch;
  log: WireLog;
  allowedOrigins: string[];
  maxBodyBytes: number;
  maxMessageBytes?: number;
}

/** Longer than a host's own, so that it never reuses a socket just as the tap closes it. */
const KEEP_ALIVE_MS = 65_000;
const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-connection|proxy-authorization|te|trailer|transfer-encoding|upgrade|expect)$/i;

export function createHttpTap(options: HttpTapOptions): Server {
  // The server no longer sees the Host that was asked for, and the tap may add credentials, so it guards itself.
  const policy = new OriginPolicy(options);
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const refusal = request.url?.startsWith("/")
      ? policy.refusal({ header: (name) => request.headers[name]?.toString() })
      : "The tap is not a forward proxy. Give the host the tap's address as the server's.";
    if (refusal) refuse(response, 403, refusal);
    else forward(request, response, options).catch(() => response.destroy());
  });
}

function refuse(response: ServerResponse, status: number, message: string): void {
  const error = { code: ErrorCode.internalError, message };
  response.writeHead(status, { "Content-Type": JSON_TYPE }).end(JSON.stringify({ jsonrpc: "2.0", id: null, error }));
}

async function forward(request: IncomingMessage, response: ServerResponse, options: HttpTapOptions): Promise<void> {
  const { target, log, maxBodyBytes } = options;
  const body = await readBody(request, maxBodyBytes);
  if (!body) {
    const { message } = new LimitError("A request body", "maxBodyBytes", maxBodyBytes);
    log.note("warning", message);
    return refuse(response, 413, message);
  }
  const { method = "GET" } = request;
  const { origin, host } = new URL(target.url);
  const url = origin + request.url;
  const headers = requestHeaders(request.rawHeaders, { Host: host, ...target.headers });
  const text = body.length > 0 ? body.toString() : undefined;
  const recorder = new ExchangeRecorder(log, { method, url, headers, body: text }, options.maxMessageBytes);
  const hostLeft = new AbortController();
  const { signal } = hostLeft;
  response.on("close", () => response.writableFinished || hostLeft.abort());

  let sink: Pick<ExchangeRecorder, "chunk" | "end"> = recorder;
  try {
    const joined = Object.fromEntries(headers.map(([name]) => [name, headerValue(headers, name) ?? ""]));
    const answer = await options.fetch(url, {
      method,
      headers: joined,
      body: text === undefined ? undefined : body,
      signal,
    });
    const answerHeaders: HeaderList = [...answer.headers];
    recorder.response(answer.status, answer.statusText, answerHeaders);
    sink = decodingRecorder(recorder, headerValue(answerHeaders, "content-encoding"));
    response.sendDate = false;
    response.writeHead(
      answer.status,
      answer.statusText,
      answerHeaders.filter(([name]) => !HOP_BY_HOP.test(name)).flat(),
    );
    response.flushHeaders();
    const reader = answer.body?.getReader();
    for (let step = await reader?.read(); step && !step.done; step = await reader?.read()) {
      sink.chunk(step.value);
      if (!response.write(step.value)) await once(response, "drain", { signal });
    }
    sink.end("complete");
    response.end();
  } catch (error) {
    if (signal.aborted) return sink.end("aborted");
    sink.end("failed", (error as Error).message);
    hostLeft.abort();
    // A stream that the server cut reaches the host cut, after what had come of it.
    if (response.headersSent) response.socket?.destroySoon();
    else refuse(response, 502, `The tap got no answer from ${origin}: ${(error as Error).message}.`);
  }
}

function requestHeaders(raw: string[], replacements: Record<string, string>): HeaderList {
  const replaced = new Set(Object.keys(replacements).map((name) => name.toLowerCase()));
  const sent = raw.flatMap((name, index): HeaderList => (index % 2 ? [] : [[name, raw[index + 1] ?? ""]]));
  const kept = sent.filter(([name]) => !HOP_BY_HOP.test(name) && !replaced.has(name.toLowerCase()));
  return [...Object.entries(replacements), ...kept];
}

/** Gives `undefined` as soon as the body is over the limit. */
async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) break;
    chunks.push(chunk);
  }
  request.resume();
  return size > maxBytes ? undefined : Buffer.concat(chunks);
}
