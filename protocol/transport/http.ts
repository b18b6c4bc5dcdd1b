/** Headers in the order and spelling in which they were sent, repeats included. */
export type HeaderList = [name: string, value: string][];

export interface HttpRequestInit {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  redirect?: "manual" | "follow";
}

/** The reading end of a body. A `ReadableStream`'s reader is one. */
export interface BodyReader {
  read(): Promise<{ done: true; value?: Uint8Array } | { done: false; value: Uint8Array }>;
  cancel(reason?: unknown): Promise<void>;
}

export interface HttpResponse {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Iterable<[string, string]>;
  readonly body: { getReader(): BodyReader } | null;
  /** "opaqueredirect" where a browser hides a redirect. */
  readonly type?: string;
  /** The final address, where the fetch followed redirects itself. */
  readonly url?: string;
  /** The host and port of the forward proxy that passed on this plain HTTP request, or answered it itself. */
  readonly proxy?: string;
}

/**
 * The part of `fetch` that we use. The platform's `fetch` fits it, and so does a thin layer over `node:http`,
 * which costs a fraction of the CPU.
 */
export interface HttpFetch {
  (url: string, init: HttpRequestInit): Promise<HttpResponse>;
  /** It adds no `User-Agent` or `Accept-Encoding`, as the platform's does. The client adds them, and so can log them. */
  isBare?: boolean;
}

/** `wrapper`, marked as the fetch that it passes its requests on to. */
export function wrapping({ isBare }: HttpFetch, wrapper: HttpFetch): HttpFetch {
  return Object.assign(wrapper, { isBare });
}

/** A server as one function. */
export type HttpHandler = (request: Request) => Response | Promise<Response>;

export const HEADER = {
  sessionId: "Mcp-Session-Id",
  protocolVersion: "MCP-Protocol-Version",
  lastEventId: "Last-Event-ID",
  method: "Mcp-Method",
  name: "Mcp-Name",
  paramPrefix: "Mcp-Param-",
} as const;

export const JSON_TYPE = "application/json";
export const SSE_TYPE = "text/event-stream";
export const POST_HEADERS = { "Content-Type": JSON_TYPE, Accept: `${JSON_TYPE}, ${SSE_TYPE}` };

/** A header's value, with repeats joined as `Headers.get` joins them. */
export function headerValue(headers: Iterable<[string, string]>, name: string): string | undefined {
  const wanted = name.toLowerCase();
  let found: string | undefined;
  for (const [key, value] of headers) {
    if (key.length === wanted.length && key.toLowerCase() === wanted) {
      found = found === undefined ? value : `${found}, ${value}`;
    }
  }
  return found;
}

/** The bare lower-case media type of `Content-Type`; the first one, if the header was sent twice. */
export function mediaTypeOf(headers: Iterable<[string, string]>): string {
  return (headerValue(headers, "content-type")?.split(/[;,]/, 1)[0] ?? "").trim().toLowerCase();
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|\[::1\]|::1)$/i.test(hostname);
}

/** Whether an address from a server may be opened or fetched: `javascript:`, `file:` and the like may not. */
export function isWebUrl(address: string): boolean {
  return URL.canParse(address) && /^https?:$/.test(new URL(address).protocol);
}

/** A proxy may send the header twice. An id has no space, so what comes before the first ", " is the id. */
export function sessionIdIn(headers: Iterable<[string, string]>): string | undefined {
  return headerValue(headers, HEADER.sessionId)?.split(", ")[0];
}

export function opensStream(response: { status: number; headers: HeaderList } | undefined): boolean {
  return response !== undefined && isSuccess(response.status) && mediaTypeOf(response.headers) === SSE_TYPE;
}

export function pairsOf(flat: string[]): HeaderList {
  const pairs: HeaderList = [];
  for (let index = 0; index < flat.length; index += 2) pairs.push([flat[index] ?? "", flat[index + 1] ?? ""]);
  return pairs;
}

export function isGatewayError(status: number): boolean {
  return status >= 502 && status <= 504;
}

export function isHeaderName(name: string): boolean {
  return /^[!#$%&'*+.^`|~\w-]+$/.test(name);
}

/** The start of a request or response, as text. */
export function headText(firstLine: string, headers: HeaderList): string {
  return [firstLine, ...headers.map(([name, value]) => `${name}: ${value}`)].join("\n");
}
