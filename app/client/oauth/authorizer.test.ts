import { afterEach, describe, expect, test, vi } from "vitest";
import { deployment, ISSUER, issuerMetadata, RESOURCE_METADATA, SERVER } from "./provider.support.ts";

const TOKEN = `${ISSUER}/token`;
const refreshes = (world: ReturnType<typeof deployment>) =>
  world.to(TOKEN).flatMap(({ form }) => form.refresh_token ?? []);

afterEach(() => vi.useRealTimers());

describe("refreshing", () => {
  test("keeps the old refresh token until a new one comes", async () => {
    const world = deployment();
    const client = await world.connect();
    for (const refresh_token of [undefined, "newer", undefined]) {
      world.routes[TOKEN] = () => world.issue({ refresh_token });
      world.accepted.clear();
      await client.listTools();
    }
    expect(refreshes(world)).toEqual(["refresh-1", "refresh-1", "newer"]);
    expect(world.visits).toHaveLength(1);
  });

  test("happens once for many requests that are refused together", async () => {
    const world = deployment();
    const client = await world.connect();
    world.accepted.clear();
    await Promise.all(Array.from({ length: 20 }, () => client.callTool("hello", {})));
    expect(refreshes(world)).toEqual(["refresh-1"]);
  });

  test("happens once, and before any request is refused, when the expiry is known", async () => {
    const world = deployment({ [TOKEN]: () => world.issue({ expires_in: 600 }) });
    const client = await world.connect();
    vi.setSystemTime(Date.now() + 590_000);
    world.seen.length = 0;
    await Promise.all(Array.from({ length: 20 }, () => client.callTool("hello", {})));
    expect(refreshes(world)).toEqual(["refresh-1"]);
    expect(new Set(world.to(SERVER).map(({ headers }) => headers.get("authorization")))).toEqual(
      new Set(["Bearer access-2"]),
    );
  });

  test.each([
    ["invalid_grant", () => ({ error: "invalid_grant" })],
    ["a bare 404", () => new Response("Not found", { status: 404 })],
  ])("that is refused with %s leads to a new sign-in", async (_, refusal) => {
    const world = deployment();
    const client = await world.connect();
    world.routes[TOKEN] = ({ form }) => (form.refresh_token ? refusal() : world.issue());
    world.accepted.clear();
    await client.listTools();
    expect(world.visits).toHaveLength(2);
  });

  test("ahead of time is tried once, and its failure stops no request that the server takes", async () => {
    const world = deployment({ [TOKEN]: () => world.issue({ expires_in: 600 }) });
    const client = await world.connect();
    world.routes[TOKEN] = () => new Response("", { status: 503 });
    vi.setSystemTime(Date.now() + 590_000);
    await client.listTools();
    await client.listTools();
    expect(refreshes(world)).toEqual(["refresh-1"]);
  });

  test("that fails for a passing reason loses nothing", async () => {
    const world = deployment();
    const client = await world.connect();
    world.routes[TOKEN] = () => new Response("", { status: 503 });
    world.accepted.clear();
    await expect(client.listTools()).rejects.toThrow(/"Refresh the token".*503/);
    world.routes[TOKEN] = () => world.issue();
    await client.listTools();
    expect(refreshes(world)).toEqual(["refresh-1", "refresh-1"]);
    expect(world.visits).toHaveLength(1);
  });
});

describe("many connections", () => {
  test("share one sign-in, and one refusal", async () => {
    const world = deployment();
    world.callback = { error: "access_denied" };
    const results = await Promise.allSettled([world.connect(), world.connect()]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    world.callback = { code: "c" };
    await Promise.all([world.connect(), world.connect()]);
    expect(world.visits).toHaveLength(2);
  });

  test("giving up stops the wait for the user", async () => {
    const giveUp = new AbortController();
    const world = deployment(
      {},
      {
        authorize: (_, { signal }) =>
          new Promise((_resolve, reject) => {
            signal.addEventListener("abort", () => reject(signal.reason));
            giveUp.abort();
          }),
      },
    );
    await expect(world.connect({ signal: giveUp.signal })).rejects.toThrow();
    await vi.waitFor(() =>
      expect(world.step("authorize")).toMatchObject({ status: "failed", outcome: "It was cancelled." }),
    );
  });
});

describe("credentials stay where they belong", () => {
  const OTHER = "https://other-login.test";

  function moveToOtherIssuer(world: ReturnType<typeof deployment>) {
    world.routes[RESOURCE_METADATA] = { resource: SERVER, authorization_servers: [OTHER] };
    world.routes[`${OTHER}/.well-known/oauth-authorization-server`] = issuerMetadata(OTHER);
    world.routes[`${OTHER}/register`] = { client_id: "other-id" };
    world.routes[`${OTHER}/token`] = () => world.issue();
    world.accepted.clear();
  }

  test("a new issuer sees nothing of the old one's", async () => {
    const world = deployment();
    const client = await world.connect();
    moveToOtherIssuer(world);
    await client.listTools();
    const atOther = world.seen.filter(({ url }) => url.startsWith(OTHER));
    expect(JSON.stringify(atOther.map(({ body, headers }) => [body, ...headers]))).not.toMatch(
      /registered-id|refresh-1|access-1/,
    );
    expect(world.visits[1]).toMatchObject({ at: `${OTHER}/authorize`, client_id: "other-id" });
  });

  test("a given client isn't shown to a new issuer until the user has signed out", async () => {
    const world = deployment({}, { clientId: "mine", clientSecret: "my-secret" });
    const client = await world.connect();
    moveToOtherIssuer(world);
    await expect(client.listTools()).rejects.toThrow(/belongs to https:\/\/login.test/);
    expect(world.to(`${OTHER}/token`)).toEqual([]);
    await world.auth.signOut(SERVER);
    await client.listTools();
    expect(world.to(`${OTHER}/token`)).toHaveLength(1);
  });

  test("a pinned issuer is the only one that is contacted", async () => {
    const world = deployment(
      {},
      { clientCredentials: true, clientId: "ci", clientSecret: "my-secret", issuer: ISSUER },
    );
    moveToOtherIssuer(world);
    await expect(world.connect()).rejects.toThrow(/only https:\/\/login.test may be used/);
    expect(world.seen.filter(({ url }) => url.startsWith(OTHER))).toEqual([]);
  });

  test("another server gets no token, even if it claims the first one's resource", async () => {
    const world = deployment();
    await world.connect();
    await expect(world.connect({}, "https://mall.test/mcp")).rejects.toThrow(/is for the resource/);
    expect(world.to("https://mall.test/mcp").map(({ headers }) => headers.get("authorization"))).toEqual([null]);
  });

  test("saved tokens serve the next run, unless it names another client or a wider scope", async () => {
    const store = new Map();
    await deployment({}, { store, scope: "a b" }).connect();
    const tokenFor = (options: object) => deployment({}, { store, ...options }).auth.token(SERVER);
    expect(await tokenFor({ scope: "a" })).toMatchObject({ issuer: ISSUER, resource: SERVER, scope: "a b" });
    expect(await tokenFor({ scope: "c" })).toBeUndefined();
    expect(await tokenFor({ clientId: "another" })).toBeUndefined();
  });
});
