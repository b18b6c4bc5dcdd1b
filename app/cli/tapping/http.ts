// A reverse proxy that changes only what one hop must: Host, and the headers that describe a connection.
import type { ClientRequest, IncomingMessage, Server, ServerResponse } from "node:http";
import { drained } from "../../../mock-server/hosts/node/drained.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import { type HeaderList, headerValue, pairsOf } from "../../../protocol/transport/http.ts";
import { ExchangeRecorder } from "../../../protocol/wire/recorder.ts";
import type { NodeFetch } from "../../client/node/fetch.ts";
import type { HttpTarget } from "../../client/options.ts";
import { type BodySink, decodedBody, decodingSink } from "./decoding.ts";
import { createTapServer, onHostEnd, type PortOptions, readIncoming, refuse, refuseAsTooLarge } from "./port.ts";

export interface HttpTapOptions extends PortOptions {
  target: HttpTarget;
  fetch: NodeFetch;
  /** Whether the tap adds something that may let a request in, such as a header or a client certificate. */
  addsCredentials: boolean;
}

const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-connection|proxy-authorization|te|trailer|transfer-encoding|upgrade|expect)$/i;

/** The log takes a request whole and before its response, so an early response waits so long for the rest of it. */
const REST_OF_BODY_MS = 200;

export function createHttpTap(options: HttpTapOptions): Server {
  // The server sees each page's Origin, and can decide for itself unless the page borrows the tap's credentials.
  const trustsLoopback = !options.addsCredentials;
  return createTapServer({ ...options, trustsLoopback }, (request, response) => forward(request, response, options));
}

async function forward(request: IncomingMessage, response: ServerResponse, options: HttpTapOptions): Promise<void> {
  const { target, log, maxBodyBytes } = options;
  const { method = "GET" } = request;
  const { origin, host } = new URL(target.url);
  const url = origin + request.url;
  const headers = requestHeaders(request.rawHeaders, { Host: host, ...target.headers });
  const hostLeft = new AbortController();
  const { signal } = hostLeft;
  response.on("close", () => response.writableFinished || hostLeft.abort());

  let recorder: ExchangeRecorder | undefined;
  function recorded(bytes?: Buffer): ExchangeRecorder {
    const body = bytes?.length ? decodedBody(bytes, request.headers["content-encoding"], maxBodyBytes) : undefined;
    recorder ??= new ExchangeRecorder(log, { method, url, headers, body }, options.maxMessageBytes);
    return recorder;
  }
  let bodyRead: Promise<unknown> = Promise.resolve();
  function sendBody(onward: ClientRequest): void {
    bodyRead = readIncoming(request, maxBodyBytes).then(
      (body) => {
        if (body) return recorded(body);
        hostLeft.abort();
        refuseAsTooLarge(response, options);
      },
      () => hostLeft.abort(),
    );
    if (request.headers["transfer-encoding"]) onward.setHeader("Transfer-Encoding", "chunked");
    request.pipe(onward).on("close", () => request.unpipe().resume());
    onHostEnd(request, response, () => {
      const halfClose = (): unknown => onward.destroyed || onward.socket?.end();
      if (onward.writableFinished) halfClose();
      else onward.on("finish", halfClose);
    });
  }

  let sink: BodySink | undefined;
  try {
    const joined = Object.fromEntries(headers.map(([name]) => [name, headerValue(headers, name) ?? ""]));
    const answer = await options.fetch(url, { method, headers: joined, body: sendBody, signal, raw: true });
    if (!recorder) await settlesWithin(REST_OF_BODY_MS, bodyRead);
    const answerHeaders: HeaderList = [...answer.headers];
    recorded().response(answer.status, answer.statusText, answerHeaders);
    sink = decodingSink(recorded(), headerValue(answerHeaders, "content-encoding"));
    response.sendDate = false;
    response.writeHead(
      answer.status,
      answer.statusText,
      responseHeaders(answerHeaders, origin, `http://${request.headers.host}`).flat(),
    );
    response.flushHeaders();
    const reader = answer.body?.getReader();
    let bytesLeft = Number(headerValue(answerHeaders, "content-length"));
    for (let step = await reader?.read(); step && !step.done; step = await reader?.read()) {
      await sink.chunk(step.value);
      bytesLeft -= step.value.length;
      // The host acts on the last byte, and the log must have the answer before what the host does next.
      if (bytesLeft === 0) await sink.end("complete");
      response.write(step.value);
      await drained(response);
    }
    await sink.end("complete");
    response.end();
  } catch (error) {
    if (!recorder) await settlesWithin(REST_OF_BODY_MS, bodyRead);
    sink ??= recorded();
    if (signal.aborted || request.socket.readableEnded) await sink.end("aborted");
    else await sink.end("failed", (error as Error).message);
    if (signal.aborted) return;
    hostLeft.abort();
    // A stream that the server cut reaches the host cut, after what had come of it.
    if (response.headersSent) response.socket?.destroySoon();
    else refuse(response, 502, `The tap got no answer from ${origin}: ${(error as Error).message}.`);
  }
}

/** A redirect within the server, as from /mcp to /mcp/, would otherwise lead the host past the tap. */
function responseHeaders(headers: HeaderList, server: string, tap: string): HeaderList {
  return headers
    .filter(([name]) => !HOP_BY_HOP.test(name))
    .map(([name, value]) => {
      const to = name.toLowerCase() === "location" && URL.canParse(value) ? new URL(value) : undefined;
      return [name, to?.origin === server ? tap + to.pathname + to.search + to.hash : value];
    });
}

function requestHeaders(raw: string[], replacements: Record<string, string>): HeaderList {
  const replaced = new Set(Object.keys(replacements).map((name) => name.toLowerCase()));
  const kept = pairsOf(raw).filter(([name]) => !HOP_BY_HOP.test(name) && !replaced.has(name.toLowerCase()));
  return [...Object.entries(replacements), ...kept];
}
