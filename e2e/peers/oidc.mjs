// A deployment with nothing of ours in it: oidc-provider issues tokens for a server on the official SDK.
// It prints the server's address, then a line for each token that it issues.
import { once } from "node:events";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createRemoteJWKSet, jwtVerify } from "jose";
import Provider from "oidc-provider";
import { z } from "zod";

const { values } = parseArgs({
  options: { seconds: { type: "string", default: "300" }, "no-cors": { type: "boolean" } },
});
const SCOPE = "orders:read";

async function listening() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}
const [login, issuer] = await listening();
const [shop, origin] = await listening();
const resource = `${origin}/mcp`;
const metadataPath = "/.well-known/oauth-protected-resource/mcp";

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "ci",
      client_secret: "ci-secret-4711",
      grant_types: ["client_credentials"],
      response_types: [],
      redirect_uris: [],
    },
  ],
  features: {
    registration: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: () => ({ scope: SCOPE, accessTokenFormat: "jwt", accessTokenTTL: Number(values.seconds) }),
    },
  },
  issueRefreshToken: (_context, client) => client.grantTypeAllowed("refresh_token"),
});
provider.on("grant.success", ({ oidc, body }) => {
  const { grant_type, code, code_verifier } = oidc.params;
  const secrets = [code, code_verifier, body.access_token, body.refresh_token].filter(Boolean);
  console.log(JSON.stringify({ grant: grant_type, secrets }));
});
provider.use(async (context, next) => {
  // Out of the box, a page can't register.
  if (context.path === "/reg") {
    context.set({ "Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*" });
    if (context.method === "OPTIONS") context.status = 204;
  }
  if (context.status !== 204) await next();
  if (values["no-cors"] && context.path === "/token") context.remove("Access-Control-Allow-Origin");
  // Its development pages load a font from the internet.
  if (context.type === "text/html") context.body = String(context.body).replace(/@import url\(.*?\);/g, "");
});
login.on("request", provider.callback());

const keys = createRemoteJWKSet(new URL(`${issuer}/jwks`));
shop.on("request", async (request, response) => {
  if (request.headers.origin && !/^http:\/\/(localhost|127\.0\.0\.1):\d+$/.test(request.headers.origin))
    return response.writeHead(403).end();
  response.setHeader("Access-Control-Allow-Origin", "*");
  response.setHeader("Access-Control-Allow-Headers", "*, Authorization");
  response.setHeader("Access-Control-Expose-Headers", "*");
  if (request.method === "OPTIONS") return response.writeHead(204).end();
  if (request.url === metadataPath) {
    response.setHeader("Content-Type", "application/json");
    return response.end(JSON.stringify({ resource, authorization_servers: [issuer], scopes_supported: [SCOPE] }));
  }
  if (request.url !== "/mcp") return response.writeHead(404).end();
  try {
    await jwtVerify(request.headers.authorization?.slice("Bearer ".length), keys, { issuer, audience: resource });
  } catch {
    const challenge = `Bearer resource_metadata="${origin}${metadataPath}", scope="${SCOPE}"`;
    return response.writeHead(401, { "WWW-Authenticate": challenge }).end();
  }
  if (request.method !== "POST") return response.writeHead(405).end();
  const server = new McpServer({ name: "shop", version: "1.0.0" });
  const echo = { inputSchema: { message: z.string() }, annotations: { readOnlyHint: true } };
  server.registerTool("echo", echo, ({ message }) => ({ content: [{ type: "text", text: message }] }));
  // A name that some hosts refuse, so that a check has a finding whose evidence holds a token.
  server.registerTool("orders.list", {}, () => ({ content: [] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
console.log(`serving ${resource}`);
