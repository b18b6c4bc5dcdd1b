// The official clients sign in to the built-in authorization server, over a real port.
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { TEST_CLIENT, withOAuth } from "../../mock-server/auth/oauth.ts";
import { listen } from "../../mock-server/hosts/node/listen.ts";
import { createReferenceServer } from "../../mock-server/reference/index.ts";

const INFO = { name: "sdk", version: "1" };
const server = createReferenceServer({ fixtures: false });
const url = new URL((await listen(server, { port: 0, wrap: (handler) => withOAuth(handler) })).url);
const echo = { name: "echo", arguments: { message: "hello" } };

afterEach(() => vi.useRealTimers());
afterAll(() => server.close());

/** Keeps whatever the SDK hands it, and presses Allow on the consent page. */
function userProvider() {
  const kept = new Map();
  const redirectUrl = "http://127.0.0.1:1/callback";
  const visits: URLSearchParams[] = [];
  return {
    visits,
    redirectUrl,
    clientMetadata: { client_name: "SDK", redirect_uris: [redirectUrl] },
    clientInformation: () => kept.get("client"),
    saveClientInformation: (client: unknown) => void kept.set("client", client),
    tokens: () => kept.get("tokens"),
    saveTokens: (tokens: unknown) => void kept.set("tokens", tokens),
    discoveryState: () => kept.get("discovery"),
    saveDiscoveryState: (state: unknown) => void kept.set("discovery", state),
    codeVerifier: () => kept.get("verifier"),
    saveCodeVerifier: (verifier: string) => void kept.set("verifier", verifier),
    async redirectToAuthorization(page: URL) {
      expect(await (await fetch(page)).text()).toContain("<strong>SDK</strong>");
      const body = new URLSearchParams({ decision: "allow" });
      const response = await fetch(page, { method: "POST", body, redirect: "manual" });
      visits.push(new URL(response.headers.get("location") ?? "").searchParams);
    },
  };
}

async function callsAndRefreshes(client: Client | v2.Client, provider: ReturnType<typeof userProvider>) {
  expect(await client.callTool(echo)).toMatchObject({ content: [{ text: "hello" }] });
  const first = provider.tokens().access_token;
  vi.setSystemTime(Date.now() + 302_000);
  expect(await client.callTool(echo)).toMatchObject({ content: [{ text: "hello" }] });
  expect(provider.tokens().access_token).not.toBe(first);
  expect(provider.visits).toHaveLength(1);
  await client.close();
}

test("version 1 registers, signs in, calls a tool and refreshes", async () => {
  const authProvider = userProvider();
  const transport = new StreamableHTTPClientTransport(url, { authProvider });
  await expect(new Client(INFO).connect(transport)).rejects.toThrow(UnauthorizedError);
  await transport.finishAuth(authProvider.visits[0]?.get("code") ?? "");
  const client = new Client(INFO);
  await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
  await callsAndRefreshes(client, authProvider);
});

test("version 2 registers, signs in, calls a tool and refreshes", async () => {
  const authProvider = userProvider();
  const transport = new v2.StreamableHTTPClientTransport(url, { authProvider });
  await expect(new v2.Client(INFO).connect(transport)).rejects.toThrow(v2.UnauthorizedError);
  await transport.finishAuth(authProvider.visits[0] as URLSearchParams);
  const client = new v2.Client(INFO);
  await client.connect(new v2.StreamableHTTPClientTransport(url, { authProvider }));
  await callsAndRefreshes(client, authProvider);
});

test("version 2 signs in with client credentials", async () => {
  const credentials = { clientId: TEST_CLIENT.id, clientSecret: TEST_CLIENT.secret, expectedIssuer: url.origin };
  const client = new v2.Client(INFO);
  await client.connect(
    new v2.StreamableHTTPClientTransport(url, { authProvider: new v2.ClientCredentialsProvider(credentials) }),
  );
  expect(await client.callTool(echo)).toMatchObject({ content: [{ text: "hello" }] });
  await client.close();
});
