// Tools and resources that say exactly what a test tells them to, legal or not, to any origin.
import type { JsonObject } from "../../protocol/json/json.ts";
import { GREETING, rpc, SSE, serveScript } from "./scripted-server.ts";

export interface ScriptedTool extends JsonObject {
  name: string;
  /** Gives the result. What it passes to `notify` goes first, and makes the response an event stream. */
  reply?(args: JsonObject, notify: (method: string, params: JsonObject) => void): unknown;
}

export interface ScriptedServer {
  url: string;
  origin: string;
  /** The paths of the requests that were not for the MCP endpoint. */
  strays: string[];
  close(): Promise<void>;
}

/** A resource's `listed` is what `resources/list` says of it. Without that it is left out of the list. */
export async function serveTools(tools: ScriptedTool[], resources: JsonObject[] = []): Promise<ScriptedServer> {
  const strays: string[] = [];
  const results = {
    initialize: () => ({ ...GREETING, capabilities: { tools: {}, resources: {}, logging: {} } }),
    ping: () => ({}),
    "logging/setLevel": () => ({}),
    "tools/list": () => ({
      tools: tools.map((tool) => ({ inputSchema: { type: "object", properties: {} }, ...tool })),
    }),
    "tools/call": (params, notify) =>
      tools.find(({ name }) => name === params.name)?.reply?.(params.arguments ?? {}, notify) ?? { content: [] },
    "resources/list": () => ({
      resources: resources.flatMap(({ uri, listed }) => (listed ? [{ uri, name: uri, ...listed }] : [])),
    }),
    "resources/templates/list": () => ({ resourceTemplates: [] }),
    "resources/read": (params) => ({ contents: resources.filter(({ uri }) => uri === params.uri) }),
  };
  async function respond({ key, url, message: { id, params = {} }, response, json }) {
    response.setHeader("Access-Control-Allow-Origin", "*").setHeader("Access-Control-Allow-Headers", "*");
    const isEndpoint = url.split("?")[0] === "/mcp";
    if (!isEndpoint) strays.push(url);
    if (key === "OPTIONS" || !isEndpoint) return response.writeHead(204).end();
    if (id === undefined) return undefined;
    const frame = (message) => `data: ${rpc(message)}\n\n`;
    const notify = (method, params) =>
      (response.headersSent ? response : response.writeHead(200, SSE)).write(frame({ method, params }));
    const result = await results[key]?.(params, notify);
    const answer = result === undefined ? { id, error: { code: -32601, message: "Method not found" } } : { id, result };
    return response.headersSent ? response.end(frame(answer)) : json(rpc(answer));
  }
  return { ...(await serveScript({ "*": respond })), strays };
}
