import { describe, expect, test } from "vitest";
import { deployment, ISSUER, ISSUER_METADATA, issuerMetadata, RESOURCE_METADATA, SERVER } from "./provider.support.ts";

const redirect = (location: string) => () => new Response(null, { status: 307, headers: { location } });

describe("finding the authorization server", () => {
  test("tries the three addresses of an issuer with a path in order, and shows each try", async () => {
    const issuer = `${ISSUER}/realms/shop`;
    const world = deployment({
      [RESOURCE_METADATA]: { resource: SERVER, authorization_servers: [issuer] },
      [`${issuer}/.well-known/openid-configuration`]: issuerMetadata(issuer),
      [`${issuer}/register`]: { client_id: "id" },
      [`${issuer}/token`]: () => world.issue(),
    });
    await world.connect();
    expect(world.step("issuer")?.requests.map(({ url, status }) => [url, status])).toEqual([
      [`${ISSUER}/.well-known/oauth-authorization-server/realms/shop`, 404],
      [`${ISSUER}/.well-known/openid-configuration/realms/shop`, 404],
      [`${ISSUER}/realms/shop/.well-known/openid-configuration`, 200],
    ]);
  });

  test("with no address in the challenge, passes over a page that isn't metadata and tries the root", async () => {
    const world = deployment({
      [RESOURCE_METADATA]: () => new Response("<!doctype html>"),
      "https://shop.test/.well-known/oauth-protected-resource": { resource: SERVER, authorization_servers: [ISSUER] },
    });
    world.challenge = "Bearer";
    await world.connect();
    expect(world.step("resource")?.requests).toHaveLength(2);
  });

  test("sends a bare origin as the resource exactly as it was written, in every request", async () => {
    const world = deployment({
      [RESOURCE_METADATA]: { resource: "https://shop.test", authorization_servers: [ISSUER] },
    });
    const client = await world.connect();
    world.accepted.clear();
    await client.listTools();
    const sent = [world.visits[0], ...world.to(`${ISSUER}/token`).map(({ form }) => form)];
    expect(sent.map((parameters) => parameters?.resource)).toEqual(Array(3).fill("https://shop.test"));
  });

  test.each([
    [
      "its own metadata",
      { "https://shop.test/.well-known/oauth-authorization-server": issuerMetadata("https://shop.test") },
    ],
    ["the default endpoints", {}],
  ])("signs in to a server of 2025-03-26 with %s", async (_, routes) => {
    const world = deployment({
      [RESOURCE_METADATA]: undefined,
      "https://shop.test/register": { client_id: "id" },
      "https://shop.test/token": () => world.issue(),
      ...routes,
    });
    world.challenge = undefined;
    await world.connect({ revision: "2025-03-26" });
    expect(world.visits).toMatchObject([{ at: "https://shop.test/authorize", resource: SERVER }]);
    const [discovery] = world.to("https://shop.test/.well-known/oauth-authorization-server");
    expect(discovery?.headers.get("mcp-protocol-version")).toBe("2025-03-26");
  });

  test("says that a server with no trace of OAuth may want a plain token", async () => {
    const world = deployment({ [RESOURCE_METADATA]: undefined });
    world.challenge = "Bearer";
    await expect(world.connect()).rejects.toThrow(/no OAuth metadata.*token or API key/);
  });

  test("leaves a challenge of another scheme alone", async () => {
    const world = deployment();
    world.challenge = 'Basic realm="shop"';
    await expect(world.connect()).rejects.toMatchObject({ kind: "unauthorized" });
    expect(world.steps.size).toBe(0);
  });

  test("follows a redirect for metadata, and never for credentials", async () => {
    const world = deployment({
      [ISSUER_METADATA]: redirect("/moved"),
      [`${ISSUER}/moved`]: issuerMetadata(ISSUER),
      [`${ISSUER}/token`]: redirect("https://other.test/token"),
    });
    await expect(world.connect()).rejects.toThrow(/"Get a token".*redirect/);
    expect(world.to("https://other.test/token")).toEqual([]);
  });

  test("takes an issuer that differs only by the slash of a bare origin, and warns", async () => {
    const world = deployment({ [RESOURCE_METADATA]: { resource: SERVER, authorization_servers: [`${ISSUER}/`] } });
    await world.connect();
    expect(world.step("issuer")?.warnings).toHaveLength(1);
  });

  test("goes on without listed PKCE only in the revisions that allow it", async () => {
    const world = deployment({
      [ISSUER_METADATA]: issuerMetadata(ISSUER, { code_challenge_methods_supported: undefined }),
    });
    await expect(world.connect()).rejects.toThrow(/S256/);
    await world.connect({ revision: "2025-06-18" });
    expect(world.visits).toMatchObject([{ code_challenge_method: "S256" }]);
  });

  const resourceWith = (changes: object) => ({
    [RESOURCE_METADATA]: { resource: SERVER, authorization_servers: [ISSUER], ...changes },
  });
  const issuerWith = (changes: object) => ({ [ISSUER_METADATA]: issuerMetadata(ISSUER, changes) });

  test.each([
    ["resource", /answered 404/, { [RESOURCE_METADATA]: undefined }],
    ["resource", /redirects more than/, { [RESOURCE_METADATA]: redirect(RESOURCE_METADATA) }],
    ["resource", /longer than/, resourceWith({ padding: "x".repeat(2 ** 20) })],
    ["resource", /is for the resource/, resourceWith({ resource: "https://other.test/mcp" })],
    ["resource", /is for the resource/, resourceWith({ resource: "https://shop.test/mc" })],
    ["resource", /no "authorization_servers"/, resourceWith({ authorization_servers: ISSUER })],
    ["resource", /not https/, resourceWith({ authorization_servers: ["http://login.test"] })],
    ["issuer", /its "issuer" is https:\/\/other.test/, issuerWith({ issuer: "https://other.test" })],
    ["issuer", /Only http and https/, issuerWith({ authorization_endpoint: "javascript:void 0" })],
    ["issuer", /Only http and https/, issuerWith({ authorization_endpoint: "file:///notes.txt" })],
    ["issuer", /not https/, issuerWith({ token_endpoint: "http://login.test/token" })],
    ["issuer", /names no token endpoint/, issuerWith({ token_endpoint: 7 })],
    ["issuer", /S256/, issuerWith({ code_challenge_methods_supported: ["plain"] })],
  ])("fails the %s step with %s, and opens nothing", async (name, message, routes) => {
    const world = deployment(routes);
    await expect(world.connect()).rejects.toMatchObject({
      kind: "unauthorized",
      message: expect.stringMatching(message),
    });
    expect(world.step(name)?.status).toBe("failed");
    expect(world.visits).toEqual([]);
    expect(world.to(`${ISSUER}/register`)).toEqual([]);
  });
});
