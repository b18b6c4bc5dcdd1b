import { type IncomingHttpHeaders, type RequestListener, request } from "node:http";
import { buffer } from "node:stream/consumers";

export interface ProxyHabits {
  /** Taken off the front of each path. Other paths get 404. */
  prefix?: string;
  /** Holds each response until it has ended. */
  buffers?: boolean;
  dropsFromRequests?: string;
  dropsFromResponses?: string;
}

/** A reverse proxy in front of the server at `upstream`. */
export function reverseProxy(upstream: string, habits: ProxyHabits = {}): RequestListener {
  const { prefix = "", buffers, dropsFromRequests, dropsFromResponses } = habits;
  const without = (headers: IncomingHttpHeaders, dropped?: string): IncomingHttpHeaders =>
    Object.fromEntries(Object.entries(headers).filter(([name]) => name !== dropped));
  return (incoming, response) => {
    const { url = "", method } = incoming;
    if (!url.startsWith(`${prefix}/`)) return void response.writeHead(404).end("No such path");
    const headers = without(incoming.headers, dropsFromRequests);
    const outgoing = request(upstream, { path: url.slice(prefix.length), method, headers, agent: false });
    response.on("close", () => outgoing.destroy());
    outgoing.on("error", () => response.destroy());
    outgoing.on("response", async (answer) => {
      const body = buffers ? await buffer(answer).catch(() => "") : undefined;
      response.writeHead(answer.statusCode ?? 502, without(answer.headers, dropsFromResponses));
      if (body !== undefined) return void response.end(body);
      response.flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    incoming.pipe(outgoing);
  };
}
