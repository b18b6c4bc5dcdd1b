// The client that the official conformance suite drives: `node e2e/official/client.mjs URL`.
// It uses only what `mcpscope/client` exports, and the suite tells it no more than a user would.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { MCPSCOPE_DIST, MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT } = process.env;
const library = MCPSCOPE_DIST ? pathToFileURL(join(MCPSCOPE_DIST, "node", "client-node.js")).href : "mcpscope/client";
const { connect, oauth } = await import(library);
const context = JSON.parse(MCP_CONFORMANCE_CONTEXT ?? "{}");

const auth = oauth({
  clientId: context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  clientCredentials: scenario?.startsWith("auth/client-credentials"),
  // Nobody hosts this document. It is the id that the scenario expects.
  clientMetadataUrl: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
  redirectUri: "http://127.0.0.1:3000/callback",
  // The suite's authorization servers agree at once, so the redirect is all that there is to read.
  authorize: async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location"),
});

/** A value for each required property of a flat schema. */
function requiredValues({ properties = {}, required = [] } = {}) {
  const samples = { number: 2, integer: 2, boolean: true, string: "text", object: {}, array: [] };
  return Object.fromEntries(
    required.map((name) => [name, properties[name]?.default ?? samples[properties[name]?.type]]),
  );
}

function plannedCalls(tools) {
  if (context.toolCalls) return context.toolCalls;
  if (scenario === "json-schema-ref-no-deref") return [];
  if (scenario === "json-schema-2020-12-preservation") {
    const { inputSchema } = tools.find(({ name }) => name === "json_schema_2020_12_tool");
    return [{ name: "json_schema_echo", arguments: { schema: inputSchema } }];
  }
  return tools.map(({ name, inputSchema }) => ({ name, arguments: requiredValues(inputSchema) }));
}

const client = await connect(
  { url: process.argv.at(-1) },
  {
    auth,
    // The suite starts dozens of clients at once, and on a small machine its servers then take seconds to answer.
    probeTimeoutMs: 30_000,
    onElicitation: ({ requestedSchema }) => ({ action: "accept", content: requiredValues(requestedSchema) }),
    onRoots: () => [],
    onSampling: () => ({ role: "assistant", model: "none", content: { type: "text", text: "text" } }),
  },
);
try {
  const { tools, resources, prompts } = client.server.capabilities;
  const calls = plannedCalls(tools ? await client.listTools() : []);
  await Promise.all(calls.map((call) => client.callTool(call.name, call.arguments)));
  for (const { uri } of resources ? await client.listResources() : []) await client.readResource(uri);
  for (const { name } of prompts ? await client.listPrompts() : []) await client.getPrompt(name, {});
} finally {
  await client.close();
}
