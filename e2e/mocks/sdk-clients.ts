import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";

const capabilities = { elicitation: {}, sampling: {} };
const elicit = () => ({ action: "accept", content: { reason: "a test" } });
const sample = () => ({ role: "assistant", model: "none", content: { type: "text", text: "Sampled" } });

/** An official client that lasts for one test. `server` is a URL, or the words of a command. */
export async function sdkClient(version: "v1" | "v2", server: string | string[]) {
  const info = { name: `sdk-${version}`, version: "1.0.0" };
  const isV1 = version === "v1";
  const client = isV1
    ? new ClientV1(info, { capabilities })
    : new v2.Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler(isV1 ? ElicitRequestSchema : "elicitation/create", elicit);
  client.setRequestHandler(isV1 ? CreateMessageRequestSchema : "sampling/createMessage", sample);
  const [Http, Sse, Stdio] = isV1
    ? [StreamableHTTPClientTransport, SSEClientTransport, StdioClientTransport]
    : [v2.StreamableHTTPClientTransport, v2.SSEClientTransport, StdioV2];
  const transport = Array.isArray(server)
    ? new Stdio({ command: server[0], args: server.slice(1), stderr: "ignore" })
    : new (server.endsWith("/sse") ? Sse : Http)(new URL(server));
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = (name: string, args = {}, options = {}) =>
    isV1
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return { client, call };
}
