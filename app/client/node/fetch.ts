import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import type { LookupFunction } from "node:net";
import type { Readable } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import { ChunkQueue } from "../../../protocol/transport/chunk-queue.ts";
import {
  type BodyReader,
  type HttpRequestInit,
  type HttpResponse,
  isLoopbackHost,
  pairsOf,
} from "../../../protocol/transport/http.ts";
import { createDecoder } from "./content-encoding.ts";

export interface NodeFetchOptions {
  /** PEM certificates to trust as well as the usual authorities. */
  ca?: string;
  /** A client certificate and its private key, as PEM. */
  cert?: string;
  key?: string;
  /** Accept any certificate. */
  insecure?: boolean;
}

/** A function writes the body and ends the request itself. */
type Body = string | Uint8Array | ((request: ClientRequest) => void);

/** With `raw`, a compressed body is given as it came. */
type NodeRequestInit = Omit<HttpRequestInit, "body"> & { body?: Body; raw?: boolean };

export type NodeFetch = {
  (url: string, init: NodeRequestInit): Promise<HttpResponse>;
  isBare: true;
  /** Ends every connection. */
  close(): void;
};

/** An idle socket is dropped before the five seconds after which many servers drop it, so a request never races that. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000 };
const PROXY_VARIABLES = ["https_proxy", "http_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
const MAX_UNREAD_CHUNKS = 16;

/**
 * A `fetch` on `node:http`. Unlike the built-in one, it sends any header, keeps the spelling and order of those that
 * come back, waits for as long as it takes, and costs a fraction of the CPU. It follows no redirect, and decodes
 * a compressed body.
 */
export function createNodeFetch(options: NodeFetchOptions = {}): NodeFetch {
  const agents = new Map<string, Agent>();
  const mayUseProxy = PROXY_VARIABLES.some((name) => process.env[name]);
  /** Origins that have reset a kept connection. The next one might carry a request that can't be sent again. */
  const resetting = new Set<string>();
  let tls: ConnectionOptions | undefined;

  async function nodeFetch(address: string, init: NodeRequestInit): Promise<HttpResponse> {
    const { method, headers, signal } = init;
    const url = new URL(address);
    const proxying = mayUseProxy ? await import("./proxy.ts") : undefined;
    const proxy = proxying?.proxyFor(url);
    const tunnels = proxy && url.protocol === "https:";
    const peer = proxy && !tunnels ? proxy : url;
    const secure = peer.protocol === "https:";
    // TLS is loaded only when it is used, and `import` would also load all that these modules export lazily.
    const transport = secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
    const keepAlive = !resetting.has(url.origin);
    const key = `${url.protocol} ${proxy} ${keepAlive}`;
    const agent =
      agents.get(key) ??
      (proxying && tunnels
        ? await proxying.tunnelAgent(proxy, keepAlive, tlsOptions({ ca: options.ca, insecure: options.insecure }))
        : new transport.Agent(keepAlive ? AGENT_OPTIONS : {}));
    agents.set(key, agent);
    if (secure) tls ??= tlsOptions(options);

    signal?.throwIfAborted();
    const requestOptions: RequestOptions = { method, headers, agent, ...(secure && tls) };
    if (peer === proxy) Object.assign(requestOptions, proxying?.forwarding(proxy, url, headers));
    if (peer.hostname === "localhost") requestOptions.lookup = bothLoopbacks;
    // Node gives up for good on a name's first address after 250 ms, which a busy machine or a distant server exceeds.
    Object.assign(requestOptions, { autoSelectFamilyAttemptTimeout: isLoopbackHost(peer.hostname) ? 30_000 : 2000 });
    const request = transport.request(url, requestOptions);
    try {
      const response = await send(request, init);
      return peer === proxy ? { ...response, proxy: proxy.host } : response;
    } catch (error) {
      signal?.throwIfAborted();
      const failure = described(error as Error, proxy);
      if (!request.reusedSocket || !["ECONNRESET", "EPIPE"].includes(failure.code ?? "")) throw failure;
      resetting.add(url.origin);
      throw Object.assign(failure, { wasReused: true });
    }
  }

  function close(): void {
    for (const agent of agents.values()) agent.destroy();
    agents.clear();
  }
  return Object.assign(nodeFetch, { close, isBare: true as const });
}

function tlsOptions({ ca, cert, key = cert, insecure }: NodeFetchOptions): ConnectionOptions {
  const { createSecureContext, rootCertificates } = process.getBuiltinModule("node:tls");
  const secureContext = createSecureContext({ ca: ca && [...rootCertificates, ca], cert, key });
  return { secureContext, ...(insecure && { rejectUnauthorized: false }) };
}

/** A hosts file may list only one of the two, while the server listens on the other. */
const bothLoopbacks: LookupFunction = (_name, options, callback) => {
  const addresses = [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ];
  process.nextTick(() => (options.all ? callback(null, addresses) : callback(null, "127.0.0.1", 4)));
};

function send(request: ClientRequest, { body, signal, raw }: NodeRequestInit): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const onAbort = (): void => void (response ?? request).destroy(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    request.on("close", () => signal?.removeEventListener("abort", onAbort));
    request.on("error", reject);
    // The agent goes on to give the proxy's refusal as if it were the server's response.
    request.on("proxyConnect", ({ statusCode, statusText }: { statusCode: number; statusText: string }) => {
      const message = `CONNECT was answered with ${statusCode} ${statusText}`.trim();
      if (statusCode !== 200) reject(Object.assign(new Error(message), { code: "PROXY_REFUSED" }));
    });
    request.on("response", (incoming) => {
      response = incoming;
      const headers = pairsOf(incoming.rawHeaders);
      const reader = readerOf(incoming, raw ? undefined : incoming.headers["content-encoding"]);
      const [status = 0, statusText = ""] = [incoming.statusCode, incoming.statusMessage];
      resolve({ status, statusText, headers, body: { getReader: () => reader } });
    });
    if (typeof body === "function") body(request);
    else request.end(body);
  });
}

/** An error for several addresses has no message of its own, and one from a proxy doesn't say that it was one. */
function described(error: NodeJS.ErrnoException, proxy: URL | undefined): NodeJS.ErrnoException {
  if (error instanceof AggregateError) error.message = error.errors.map((each: Error) => each.message).join(", ");
  if (!proxy) return error;
  error.message += ` (through the proxy at ${proxy.host})`;
  // The agent's error for a proxy that hangs up has no code.
  error.code ??= "PROXY_REFUSED";
  return error;
}

function readerOf(incoming: IncomingMessage, contentEncoding: string | undefined): BodyReader {
  const decoder = createDecoder(contentEncoding);
  const source: Readable = decoder?.output ?? incoming;
  let cut: Error | undefined;
  const chunks = new ChunkQueue();
  source.on("data", (chunk: Uint8Array) => {
    chunks.push(chunk);
    if (chunks.unread.length >= MAX_UNREAD_CHUNKS) source.pause();
  });
  source.on("end", () => chunks.end(cut));
  incoming.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "ECONNRESET") error.message = "the connection was cut before the response had ended";
    cut = error;
    // What had come before the cut is still decoded.
    if (decoder) decoder.input.end();
    else chunks.end(error);
  });
  if (decoder) {
    incoming.pipe(decoder.input);
    source.on("error", ({ message }) => {
      const problem = `The body isn't the ${contentEncoding} that its Content-Encoding says (${message}).`;
      chunks.end(cut ?? Object.assign(new Error(problem), { code: "BAD_ENCODING" }));
      incoming.destroy();
    });
  }

  return {
    read() {
      if (chunks.unread.length === 0) source.resume();
      return chunks.read();
    },
    async cancel() {
      chunks.unread.length = 0;
      chunks.end();
      source.destroy();
      incoming.destroy();
    },
  };
}
