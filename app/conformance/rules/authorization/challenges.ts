// How a protected server turns a request away.

import { dig, stringifyJson } from "../../../../protocol/json/json.ts";
import { scopesOf } from "../../../../protocol/mcp/authorization.ts";
import { between, revisionsWith, since } from "../../../../protocol/mcp/revisions.ts";
import { HEADER, headerValue, isSuccess, isWebUrl } from "../../../../protocol/transport/http.ts";
import type { HttpExchange } from "../../../../protocol/wire/traffic.ts";
import { statusLine } from "../../../driver/describe.ts";
import {
  breaks,
  exposes,
  fail,
  gotInstead,
  lowered,
  notApplicable,
  notChecked,
  type Outcome,
  pass,
  worstOf,
} from "../../outcome.ts";
import { MADE_UP } from "../../reading.ts";
import { type Rule, rule } from "../../rule.ts";
import type { Subject } from "../../run/subject.ts";
import { reported, SDK_1 } from "../grounds.ts";
import { unlessInternal } from "../shared.ts";
import { authRule, HIDDEN_BY_BROWSER, TOKEN_HANDLING, WITH_AUTHORIZATION, WITH_RESOURCE_METADATA } from "./shared.ts";
import { challengeOf, retry, type Survey } from "./survey.ts";

const NO_REFRESH = reported("Claude Managed Agents", "2026-04", "freee/freee-mcp/issues/394");
const RENAMED = reported("claude.ai", "2026-08", "anthropics/claude-ai-mcp/issues/748");

function headerOf({ response }: HttpExchange): string {
  const header = headerValue(response?.headers ?? [], "www-authenticate");
  return header === undefined ? "no WWW-Authenticate header" : `WWW-Authenticate: ${header}`;
}

function expectParameter(refusal: HttpExchange, name: string): Outcome {
  const challenge = challengeOf(refusal);
  if (!challenge) return notChecked("The refusal has no Bearer challenge that could be read.");
  const value = challenge[name];
  if (value && (name !== "resource_metadata" || isWebUrl(value))) return pass;
  const problem = value ? `a ${name} that is not a whole URL` : `no ${name}`;
  return fail(
    `The challenge of the server's ${refusal.response?.status} has ${problem}.`,
    `Bearer … ${name}="…"`,
    headerOf(refusal),
    refusal,
  );
}

/** One that is plain nonsense, and one that has the right claims and no signature. */
function madeUpTokens({ issuerId, resource }: Survey, server: Subject): [what: string, token: string][] {
  const encode = (value: object): string =>
    btoa(stringifyJson(value).replace(/[^ -~]/g, ""))
      .replace(/=+$/, "")
      .replaceAll("+", "-")
      .replaceAll("/", "_");
  const claims = {
    iss: issuerId,
    aud: resource.document?.resource ?? server.url,
    sub: MADE_UP,
    exp: Math.floor(Date.now() / 1000) + 60,
  };
  return [
    ["A made-up token", `${MADE_UP}-token`],
    ["An unsigned JWT", `${encode({ alg: "none" })}.${encode(claims)}.`],
  ];
}

export const CHALLENGE_RULES: Rule[] = [
  authRule({
    id: "auth/missing-token-is-401",
    title: "A request with no token gets 401",
    level: "must",
    revisions: WITH_AUTHORIZATION,
    spec: "basic/authorization#error-handling",
    fix: "Answer 401 when there is no token. Clients start a sign-in only on 401.",
    faults: ["auth-missing-token-403"],
    examine: ({ refusal }) =>
      refusal.response?.status === 401
        ? pass
        : breaks(gotInstead("A request with no token", "HTTP 401", statusLine(refusal), refusal), SDK_1),
  }),
  authRule({
    id: "auth/401-has-challenge",
    title: "A 401 has a Bearer challenge in WWW-Authenticate",
    level: "must",
    revisions: WITH_AUTHORIZATION,
    spec: TOKEN_HANDLING,
    fix: 'Add `WWW-Authenticate: Bearer resource_metadata="…"` to every 401, and have any proxy pass it on.',
    faults: ["auth-no-challenge"],
    examine({ refusal }, server) {
      if (challengeOf(refusal)) return pass;
      if (server.wire.options.restrictedFetch) return HIDDEN_BY_BROWSER;
      if (refusal.response?.status !== 401) return notChecked("The server didn't answer 401.");
      const failure = fail(
        "The server's 401 has no Bearer challenge.",
        "WWW-Authenticate: Bearer …",
        headerOf(refusal),
        refusal,
      );
      const [renamed] = refusal.response.headers.find(([name]) => /.-www-authenticate$/i.test(name)) ?? [];
      const message = `A gateway has renamed the challenge of the server's 401 to ${renamed}, where no client looks.`;
      return renamed ? breaks({ ...failure, message, cause: "gateway" }, RENAMED) : failure;
    },
  }),
  authRule({
    id: "auth/challenge-names-metadata",
    title: "The challenge gives the address of the resource metadata",
    level: "must",
    revisions: between("2025-06-18", "2025-06-18"),
    spec: "basic/authorization#authorization-server-location",
    fix: 'Add `resource_metadata="https://…"` to the challenge. Later revisions also allow the well-known path alone.',
    faults: ["auth-challenge-without-metadata"],
    examine: ({ refusal }) => expectParameter(refusal, "resource_metadata"),
  }),
  authRule({
    id: "auth/challenge-names-scope",
    title: "The challenge says which scope to ask for",
    level: "should",
    revisions: since("2025-11-25"),
    spec: {
      "2025-11-25": "basic/authorization#protected-resource-metadata-discovery-requirements",
      "2026-07-28": "basic/authorization#scope-selection-strategy",
    },
    fix: 'Add `scope="…"` to the challenge. Without it, clients ask for every scope that the resource lists.',
    faults: ["auth-challenge-without-scope"],
    examine: ({ refusal }) => expectParameter(refusal, "scope"),
  }),
  rule({
    id: "auth/step-up-names-scope",
    title: "A refusal for lack of scope is a 403 that names the scope and the resource metadata",
    level: "should",
    revisions: since("2025-11-25"),
    transports: ["http", "sse"],
    spec: "basic/authorization#runtime-insufficient-scope-errors",
    fix: 'Answer 403 with `Bearer error="insufficient_scope", scope="…", resource_metadata="…"`.',
    faults: ["auth-vague-step-up"],
    onResponse(exchange) {
      if (challengeOf(exchange)?.error !== "insufficient_scope") return undefined;
      if (exchange.response.status !== 403) {
        return fail(
          `The error insufficient_scope came with ${statusLine(exchange)}.`,
          "HTTP 403",
          statusLine(exchange),
        );
      }
      return worstOf(["scope", "resource_metadata"].map((name) => expectParameter(exchange, name)));
    },
  }),
  authRule({
    id: "auth/no-offline-access",
    title: "The server doesn't ask for the scope offline_access",
    level: "should",
    revisions: since("2026-07-28"),
    spec: "basic/authorization#refresh-tokens",
    fix: "Leave offline_access to the authorization server's own metadata.",
    faults: ["auth-offline-access"],
    examine({ refusal, resource }) {
      const isListed = [resource.document?.scopes_supported].flat().includes("offline_access");
      if (!isListed && !scopesOf(challengeOf(refusal)?.scope).includes("offline_access")) return pass;
      const message = `The ${isListed ? "resource metadata" : "challenge"} names offline_access, which no resource needs.`;
      return fail(
        message,
        "only the resource's own scopes",
        "offline_access",
        isListed ? resource.tries.at(-1) : refusal,
      );
    },
  }),
  authRule({
    id: "auth/invalid-token-is-401",
    title: "A token that is not valid gets 401",
    level: "must",
    revisions: WITH_AUTHORIZATION,
    spec: TOKEN_HANDLING,
    fix: "Verify each token's signature, issuer, audience and expiry, or have the backend do so, and answer 401 if any of it fails.",
    faults: ["auth-accept-any-token", "auth-bad-token-500"],
    anyScheme: true,
    async examine(found, server) {
      for (const [what, token] of madeUpTokens(found, server)) {
        const exchange = await server.once(what, () => retry(server, found, { Authorization: `Bearer ${token}` }));
        const status = exchange.response?.status ?? 0;
        // OAuth lets a server call a token malformed, with 400. A gateway's error says nothing either way.
        if (status === 401 || (status === 400 && challengeOf(exchange)?.error === "invalid_request")) continue;
        if (status === 0 || status > 501) return notChecked(`${what} got ${statusLine(exchange)}.`);
        // A refusal may also come inside a 200.
        const answer = exchange.sent[0]?.call?.response;
        const isRefused =
          !isSuccess(status) || answer?.kind === "error" || dig(answer?.value, "result", "isError") === true;
        if (isRefused && !found.usesOAuth)
          return notApplicable(`The server doesn't use OAuth, and refuses it with ${status}.`);
        const message = isRefused
          ? `${what} got ${statusLine(exchange)}.`
          : `${what} was accepted, so anyone gets past the 401.`;
        const failure = fail(message, "HTTP 401", statusLine(exchange), exchange);
        if (status === 500) return breaks(unlessInternal(exchange, failure), NO_REFRESH);
        if (isRefused) return unlessInternal(exchange, failure);
        // The MUST binds only a server that uses OAuth.
        return exposes(found.usesOAuth ? failure : lowered(failure, "advice"));
      }
      return pass;
    },
  }),
  authRule({
    id: "auth/session-needs-token",
    title: "A session id doesn't stand in for a token",
    level: "must",
    revisions: revisionsWith("sessions").filter((revision) => WITH_RESOURCE_METADATA.includes(revision)),
    spec: "basic/authorization#access-token-privilege-restriction",
    fix: "Check the token of every request, and not only of initialize.",
    faults: ["auth-session-is-enough"],
    stage: "ordinary",
    async examine({ guardsAll }, server) {
      if (!guardsAll) return notApplicable("The server opens a session with no token.");
      const sessionId = (await server.session()).opening?.request.conversation.sessionId;
      if (sessionId === undefined) return notApplicable("The server issues no session id.");
      const method = server.declares("tools") ? "tools/list" : "ping";
      const headers = {
        ...server.opening().headers,
        [HEADER.sessionId]: sessionId,
        [HEADER.protocolVersion]: server.revision,
      };
      const body = stringifyJson({ jsonrpc: "2.0", id: server.wire.nextId(), method });
      const exchange = await server.http({ method: "POST", headers, body, anonymous: true });
      if (exchange.sent[0]?.call?.response?.kind !== "result")
        return exchange.response ? pass : notChecked("No response came.");
      return exposes(
        fail(`With a session id and no token, ${method} was answered.`, "HTTP 401", statusLine(exchange), exchange),
      );
    },
  }),
];
