// Whether a web page can connect with no proxy in between. The specification says nothing of CORS.

import { has } from "../../../protocol/mcp/revisions.ts";
import { HEADER } from "../../../protocol/transport/http.ts";
import type { HttpExchange } from "../../../protocol/wire/traffic.ts";
import { statusLine } from "../../driver/describe.ts";
import { fail, gotInstead, notApplicable, notChecked, type Outcome, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { sendHarmless, succeeded } from "./http.ts";
import { responseHeader, SESSIONS } from "./shared.ts";

/** Where the inspector's own page is, and as harmless an origin as there is. */
export const PAGE_ORIGIN = "http://localhost:6280";
const GUIDE = "https://developer.mozilla.org/docs/Web/HTTP/Guides/CORS";

function listIn(exchange: HttpExchange, name: string): string[] {
  return (responseHeader(exchange, name) ?? "").split(",").map((item) => item.trim().toLowerCase());
}

export function allowsPage(exchange: HttpExchange): boolean {
  return ["*", PAGE_ORIGIN].includes(responseHeader(exchange, "access-control-allow-origin") ?? "");
}

function headersSent(server: Subject, hasSession: boolean): string[] {
  const { revision, transport } = server;
  return [
    "Content-Type",
    ...(hasSession ? [HEADER.sessionId] : []),
    ...(transport === "http" && has(revision, "versionHeader") ? [HEADER.protocolVersion] : []),
    ...(has(revision, "routingHeaders") ? [HEADER.method, HEADER.name] : []),
    ...(server.challenge ? ["Authorization"] : []),
  ];
}

async function preflight(server: Subject): Promise<{ exchange: HttpExchange; asked: string[] }> {
  const session = await server.session();
  const asked = headersSent(server, session.sessionId !== undefined);
  const headers = {
    Origin: PAGE_ORIGIN,
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": asked.join(", ").toLowerCase(),
  };
  const url = session.opening?.request.http?.request.url;
  const ask = (): Promise<HttpExchange> => server.http({ method: "OPTIONS", url, headers, anonymous: true });
  return { exchange: await server.once(`preflight ${server.revision}`, ask), asked };
}

/** `probe` runs only where the preflight lets a page in at all. */
function browserRule(
  about: Pick<Rule, "id" | "title" | "fix" | "faults"> & Partial<Rule>,
  probe?: (server: Subject, asked: Awaited<ReturnType<typeof preflight>>) => Promise<Outcome> | Outcome,
): Rule {
  return rule({
    verdict: "browser",
    level: "advice",
    transports: ["http", "sse"],
    spec: GUIDE,
    ...about,
    async probe(server): Promise<Outcome> {
      if (server.wire.options.restrictedFetch)
        return notChecked("A page can't see its own preflights. Check through the relay or the command line.");
      const asked = await preflight(server);
      const { exchange } = asked;
      if (succeeded(exchange) && allowsPage(exchange)) return probe ? probe(server, asked) : pass;
      if (probe) return notChecked("The preflight lets no page in.");
      const actual = succeeded(exchange) ? "no Access-Control-Allow-Origin for that page" : statusLine(exchange);
      return gotInstead(
        `The preflight of a page at ${PAGE_ORIGIN}`,
        "2xx with Access-Control-Allow-Origin",
        actual,
        exchange,
      );
    },
  });
}

export const BROWSER_RULES: Rule[] = [
  browserRule({
    id: "browser/preflight",
    title: "A page's preflight is answered",
    fix: "If pages are to connect, answer OPTIONS with 204 and `Access-Control-Allow-Origin`, without asking for credentials.",
    faults: ["no-cors"],
  }),
  browserRule(
    {
      id: "browser/allows-headers",
      title: "The preflight allows the headers that MCP needs",
      fix: "Add them to `Access-Control-Allow-Headers`.",
      faults: ["cors-omits-version-header"],
    },
    (_, { exchange, asked }) => {
      const allowed = listIn(exchange, "access-control-allow-headers");
      const missing = asked.filter(
        (name) => !allowed.includes(name.toLowerCase()) && (name === "Authorization" || !allowed.includes("*")),
      );
      return missing.length === 0
        ? pass
        : fail(
            `The preflight doesn't allow ${missing.join(", ")}.`,
            asked.join(", "),
            allowed.join(", ") || "none",
            exchange,
          );
    },
  ),
  browserRule(
    {
      id: "browser/allows-origin",
      title: "Responses may be read by a page",
      fix: "Send `Access-Control-Allow-Origin` with every response, not only with the preflight.",
      faults: ["cors-only-on-preflight"],
    },
    async (server) => {
      const exchange = await sendHarmless(server, { Origin: PAGE_ORIGIN });
      if (!exchange.response || allowsPage(exchange)) return exchange.response && pass;
      return fail(
        "The response to a page's POST has no Access-Control-Allow-Origin for it.",
        PAGE_ORIGIN,
        "none",
        exchange,
      );
    },
  ),
  browserRule(
    {
      id: "browser/exposes-session-id",
      title: "A page can read the session id",
      revisions: SESSIONS,
      transports: ["http"],
      fix: "Send `Access-Control-Expose-Headers: Mcp-Session-Id` with the response to `initialize`.",
      faults: ["cors-hides-session-id"],
      stage: "disruptive",
    },
    async (server) => {
      if ((await server.session()).sessionId === undefined) return notApplicable("The server issues no session ids.");
      const { headers, body } = server.opening();
      const exchange = await server.http({ method: "POST", body, headers: { ...headers, Origin: PAGE_ORIGIN } });
      if (!succeeded(exchange) || !allowsPage(exchange)) return undefined;
      const exposed = listIn(exchange, "access-control-expose-headers");
      const isExposed = exposed.includes("*") || exposed.includes(HEADER.sessionId.toLowerCase());
      return isExposed
        ? pass
        : fail(
            `The response to initialize doesn't expose ${HEADER.sessionId}, so a page can't stay in its session.`,
            `Access-Control-Expose-Headers: ${HEADER.sessionId}`,
            exposed.join(", ") || "no such header",
            exchange,
          );
    },
  ),
];
