// The guard against web pages that reach for a local server.

import { has, since } from "../../../protocol/mcp/revisions.ts";
import { HEADER, isLoopbackHost, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { isStream } from "../../../protocol/wire/answers.ts";
import type { HttpExchange } from "../../../protocol/wire/traffic.ts";
import { nameOfExchange, statusLine } from "../../driver/describe.ts";
import { exposes, fail, notChecked, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { survey } from "./authorization/survey.ts";
import { sendHarmless, succeeded } from "./http.ts";
import { expectStatus, requestHeader, responseHeader } from "./shared.ts";

const SECURITY = {
  "2024-11-05": "basic/transports#security-warning",
  "2026-07-28": "basic/transports/streamable-http#security-&-endpoint",
};
/** The second gets past a check that only looks at how an origin begins. */
const FOREIGN_ORIGINS = ["https://mcpscope-check.invalid", "http://localhost.mcpscope-check.invalid"];

/** Where a stranger can't reach, and a page in the user's browser can. */
function isLocal(hostname: string): boolean {
  return isLoopbackHost(hostname) || /^(0\.0|10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168)\.\d+\.\d+$/.test(hostname);
}

function sendFrom(server: Subject, Origin: string): Promise<HttpExchange> {
  return server.once(`${server.revision} from ${Origin}`, () => sendHarmless(server, { Origin }));
}

/** A client's first request needs no session, so one short line repeats it. */
function sendFirst(server: Subject, more: Record<string, string>): Promise<HttpExchange> {
  if (server.transport !== "http") return sendHarmless(server, more);
  const { headers, body } = server.opening();
  return server.http({ method: "POST", body, headers: { ...headers, ...more } });
}

/** How a foreign page gets past the browser's own guards, if it can. It has none of the user's credentials. */
async function wayIn(server: Subject, Origin: string): Promise<{ how: string; exchange: HttpExchange } | undefined> {
  if ((await survey(server))?.guardsAll) return undefined;
  const { opening, sessionId } = await server.session();
  const url = opening?.request.http?.request.url ?? (server.url as string);
  const asking = { Origin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type" };
  const preflight = await server.http({ method: "OPTIONS", url, headers: asking, anonymous: true });
  const allowed = responseHeader(preflight, "access-control-allow-origin") ?? "";
  if (succeeded(preflight) && ["*", Origin].includes(allowed))
    return {
      how: `It also sends Access-Control-Allow-Origin: ${allowed}, so any web page can call its tools.`,
      exchange: preflight,
    };
  const Host = [new URL(Origin).hostname, new URL(url).port].filter(Boolean).join(":");
  const rebinding = { Origin: `http://${Host}`, Host };
  const first = await sendFirst(server, rebinding);
  const rebound = succeeded(first) ? first : await sendHarmless(server, rebinding);
  if (succeeded(rebound) || !rebound.response)
    return { how: "A web page can reach it by DNS rebinding.", exchange: rebound };
  // Plain text needs no preflight, but then the page can neither read a session's id nor send a header of MCP's.
  if (sessionId !== undefined || server.transport !== "http" || !has(server.revision, "handshake")) return undefined;
  const blind = await sendHarmless(server, {
    Origin,
    "Content-Type": "text/plain",
    [HEADER.protocolVersion]: undefined,
  });
  return succeeded(blind)
    ? { how: "It also takes text/plain, so any web page can call its tools unasked.", exchange: blind }
    : undefined;
}

const origin = rule({
  id: "http/origin-validated",
  title: "A request from a foreign web page is refused",
  level: "must",
  transports: ["http", "sse"],
  spec: SECURITY,
  fix: "Compare `Origin` with a list of whole origins, and refuse any other with 403. A request with no `Origin` is not from a page.",
  faults: ["accept-any-origin"],
  stage: "disruptive",
  async probe(server) {
    if (server.wire.options.restrictedFetch)
      return notChecked("A page can't choose its Origin. Check through the relay or the command line.");
    const exchanges: HttpExchange[] = [];
    for (const Origin of FOREIGN_ORIGINS) exchanges.push(await sendFrom(server, Origin));
    const session = await server.session();
    const headers = { Origin: FOREIGN_ORIGINS[0] as string };
    if (!exchanges.some(succeeded) && has(server.revision, "handshake") && server.transport === "http") {
      exchanges.push(
        await server.http({ method: "GET", headers: { Accept: SSE_TYPE, ...session.headers, ...headers } }),
      );
    }
    if (server.transport === "http") exchanges.unshift(await sendFirst(server, headers));
    // A page about the server, in answer to GET, gives nothing away.
    const accepted = exchanges.find((each) => (each.request.method === "GET" ? isStream(each) : succeeded(each)));
    if (!accepted) return exchanges.some(({ response }) => response) ? pass : undefined;
    // Which origins are valid is for the server to say, and a public one may welcome all.
    if (!isLocal(new URL(accepted.request.url).hostname))
      return notChecked(
        "The server accepts a made-up Origin. For a server on the network that may be meant; check it on localhost.",
      );
    const what = `${nameOfExchange(accepted)} with the Origin ${requestHeader(accepted, "origin")}`;
    const way = await wayIn(server, requestHeader(accepted, "origin") as string);
    const consequence = way?.how ?? "No page could use that, as the server has other guards.";
    const failure = fail(
      `${what} got ${statusLine(accepted)}. ${consequence}`,
      "a refusal",
      statusLine(accepted),
      // That one has a foreign origin too, and says it all.
      way?.exchange.request.method === "POST" ? undefined : accepted,
      way?.exchange,
    );
    return way ? exposes(failure) : failure;
  },
});

const originStatus = rule({
  id: "http/bad-origin-is-403",
  title: "A foreign origin is refused with 403",
  level: "must",
  revisions: since("2025-11-25"),
  transports: ["http"],
  spec: SECURITY,
  fix: "Answer a request whose `Origin` is not allowed with 403.",
  faults: ["bad-origin-gets-400"],
  stage: "disruptive",
  async probe(server) {
    if (server.wire.options.restrictedFetch)
      return notChecked("A page can't choose its Origin. Check through the relay or the command line.");
    const exchange = await sendFrom(server, FOREIGN_ORIGINS[0] as string);
    if (succeeded(exchange)) return notChecked("The server refuses no origin.");
    const outcome = expectStatus(exchange, 403, "a request from a foreign origin");
    // Another refusal may have had nothing to do with the origin.
    return outcome === pass || succeeded(await sendHarmless(server, {})) ? outcome : undefined;
  },
});

export const ORIGIN_RULES: Rule[] = [origin, originStatus];
