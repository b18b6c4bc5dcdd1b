// Small raw requests that find out what is at an address. They go to the target's own host and to no other.

import { dig, type JsonObject, tryParseJson } from "../../../protocol/json/json.ts";
import { isStatelessErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LATEST_HANDSHAKE_REVISION } from "../../../protocol/mcp/revisions.ts";
import { PRODUCT } from "../../../protocol/product.ts";
import { untilAborted } from "../../../protocol/time/waiting.ts";
import {
  HEADER,
  type HeaderList,
  type HttpFetch,
  type HttpResponse,
  headerValue,
  opensStream,
  POST_HEADERS,
  SSE_TYPE,
} from "../../../protocol/transport/http.ts";
import type { SseFrame } from "../../../protocol/transport/sse.ts";
import { readFrames, readText } from "../body.ts";
import type { ClientOptions, HttpTarget } from "../options.ts";
import { userAgent } from "../user-agent.ts";
import { withSignals } from "../waiting.ts";

export interface ProbeReply {
  url: string;
  status: number;
  headers: HeaderList;
  proxy?: string;
  /** The body, or the data of a stream's first event. */
  body: string;
  /** A stream's first event, if one came in time. */
  event?: SseFrame;
}

/** With neither a reply nor an error, the time ran out. */
export interface ProbeOutcome {
  reply?: ProbeReply;
  error?: unknown;
}

export interface ProbeRequest {
  method: string;
  headers?: Record<string, string>;
  body?: string;
  /** Don't wait for a stream's first event. */
  headOnly?: boolean;
  /** Leave the target's headers and credentials out. */
  anonymous?: boolean;
  /** For a browser's fetch. */
  mode?: "no-cors";
}

const PROBE_MS = 4000;
const MAX_BODY_BYTES = 1024 * 1024;
const MAX_REDIRECTS = 3;

export function probePost(message: JsonObject, headers: Record<string, string> = {}): ProbeRequest {
  const body = JSON.stringify({ jsonrpc: "2.0", id: "probe", ...message });
  return {
    method: "POST",
    headers: { ...POST_HEADERS, ...headers },
    body,
  };
}

export function probeInitialize(headers?: Record<string, string>): ProbeRequest {
  const params = { protocolVersion: LATEST_HANDSHAKE_REVISION, capabilities: {}, clientInfo: PRODUCT };
  return probePost({ method: "initialize", params }, headers);
}

export function probeStream(headers?: Record<string, string>): ProbeRequest {
  return { method: "GET", headers: { Accept: SSE_TYPE, ...headers } };
}

export function sessionOf(reply: ProbeReply): string | undefined {
  return headerValue(reply.headers, HEADER.sessionId);
}

export class Prober {
  readonly target: HttpTarget;
  readonly waitMs: number;
  readonly #options: ClientOptions;
  readonly #fetch: HttpFetch;

  constructor(target: HttpTarget, options: ClientOptions) {
    const plain: HttpFetch = options.fetch ?? ((url, init) => fetch(url, init));
    this.target = target;
    this.waitMs = Math.min(PROBE_MS, options.timeoutMs ?? PROBE_MS);
    this.#options = options;
    this.#fetch = userAgent(plain, options.log);
  }

  send(request: ProbeRequest, url: string = this.target.url): Promise<ProbeOutcome> {
    return withSignals([this.#options.signal], async (signal, stop) => {
      const timer = setTimeout(stop, this.waitMs);
      let reply: ProbeReply | undefined;
      try {
        const { response, finalUrl } = await untilAborted(this.#follow(request, url, signal), signal);
        const { status, proxy } = response;
        const head: ProbeReply = { url: finalUrl, status, proxy, headers: [...response.headers], body: "" };
        reply = head;
        if (!opensStream(head)) head.body = await untilAborted(readText(response, MAX_BODY_BYTES), signal);
        else if (request.headOnly)
          void response.body
            ?.getReader()
            .cancel()
            .catch(() => {});
        else {
          const keepFirst = (frame: SseFrame): void => {
            if (!frame.data || head.event) return;
            Object.assign(head, { event: frame, body: frame.data });
            stop();
          };
          await untilAborted(readFrames(response, keepFirst, MAX_BODY_BYTES), signal);
        }
        return { reply };
      } catch (error) {
        return reply || signal.aborted ? { reply } : { error };
      } finally {
        clearTimeout(timer);
      }
    });
  }

  /** Which transport an MCP server at `url` speaks, if there is one. */
  async identify(url: string): Promise<"http" | "sse" | "protected" | undefined> {
    const [posted, got] = await Promise.all([this.send(probeInitialize(), url), this.send(probeStream(), url)]);
    const answer = tryParseJson(posted.reply?.body ?? "");
    if (dig(answer, "result", "protocolVersion") || isStatelessErrorCode(dig(answer, "error", "code"))) return "http";
    if (got.reply?.event?.event === "endpoint") return "sse";
    return posted.reply?.status === 401 || got.reply?.status === 401 ? "protected" : undefined;
  }

  async #follow(
    { method, body, mode, anonymous, ...request }: ProbeRequest,
    address: string,
    signal: AbortSignal,
  ): Promise<{ response: HttpResponse; finalUrl: string }> {
    const { origin } = new URL(this.target.url);
    const isOwn = !anonymous && new URL(address).origin === origin;
    const headers = { ...(isOwn && (await this.#credentials(signal))), ...request.headers };
    let url = address;
    for (let hops = 0; ; hops++) {
      const init = { method, headers, body, signal, ...(mode ? { mode } : { redirect: "manual" as const }) };
      const response = await this.#fetch(url, init);
      const location = headerValue(response.headers, "location") ?? "";
      const next = location !== "" && URL.canParse(location, url) && new URL(location, url);
      const follows = method !== "OPTIONS" && [301, 302, 307, 308].includes(response.status) && hops < MAX_REDIRECTS;
      if (!follows || !next || next.origin !== origin) return { response, finalUrl: url };
      await response.body?.getReader().cancel();
      url = next.href;
    }
  }

  async #credentials(signal: AbortSignal): Promise<Record<string, string>> {
    const { auth, log } = this.#options;
    const context = { serverUrl: this.target.url, fetch: this.#fetch, log, signal };
    const authorization = await auth?.authorization(context);
    return { ...this.target.headers, ...(authorization && { Authorization: authorization }) };
  }
}
