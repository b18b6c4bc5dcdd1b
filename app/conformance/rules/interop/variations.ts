// One legal thing at a time that clients add, leave out or spell differently. A variation is blamed only if it fails
// twice, with the plain request working before and in between.

import type { Ground } from "../../../../protocol/findings/finding.ts";
import { type JsonObject, stringifyJson } from "../../../../protocol/json/json.ts";
import { ErrorCode } from "../../../../protocol/mcp/jsonrpc.ts";
import { LATEST_REVISION, specUrl } from "../../../../protocol/mcp/revisions.ts";
import { headerParamsOf } from "../../../../protocol/mcp/routing-headers.ts";
import { JSON_TYPE, POST_HEADERS, SSE_TYPE } from "../../../../protocol/transport/http.ts";
import { codeOf, hasWorked } from "../../../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall } from "../../../../protocol/wire/traffic.ts";
import { wasAccepted } from "../../../driver/connector.ts";
import { answerText, capitalized, statusLine } from "../../../driver/describe.ts";
import type { SessionRequestOptions } from "../../../driver/session.ts";
import { breaks, fail, notChecked, type Outcome, pass, worstOf } from "../../outcome.ts";
import { type Rule, rule } from "../../rule.ts";
import type { Subject } from "../../run/subject.ts";
import { callOnce, quickestRuns } from "../../run/tool-calls.ts";
import { breaksClients, reported, SDK_1, SDK_2 } from "../grounds.ts";
import { HANDSHAKE } from "../shared.ts";
import { aside, freeTextArgumentOf, isRepeatable } from "./shared.ts";

type Send = () => Promise<WireCall | undefined>;

const MAX_TOOLS_TRIED = 3;

async function compare(what: string, plain: Send, varied: Send, ground?: Ground): Promise<Outcome> {
  const first = await varied();
  if (!first) return undefined;
  if (hasWorked(first)) return pass;
  if (!hasWorked(await plain())) return undefined;
  const second = await varied();
  if (!second || hasWorked(second)) return undefined;
  const got = answerText(second);
  const failure = fail(`${capitalized(what)} got ${got}, though it works otherwise.`, "the same answer", got, second);
  return ground ? breaks(failure, ground) : failure;
}

function sender(server: Subject, method: string, params?: JsonObject, options?: SessionRequestOptions): Send {
  return async () => (await server.session()).request(method, params, { waitMs: server.wire.silenceMs, ...options });
}

const optionalFields = rule({
  id: "interop/optional-fields",
  title: "A request works with or without its optional fields",
  level: "advice",
  spec: { "2024-11-05": "basic/utilities/progress", "2025-06-18": "basic#meta" },
  fix: "Let `_meta` through on every request, whatever keys it has. Read missing `arguments` or `params` as empty.",
  faults: ["refuse-meta"],
  needs: "tools",
  stage: "disruptive",
  probe: aside(async (server) => {
    const outcomes: Outcome[] = [];
    const list = sender(server, "tools/list");
    outcomes.push(await compare("tools/list with empty `params`", list, sender(server, "tools/list", {})));
    const runs = quickestRuns(server, isRepeatable);
    const hasNoArguments = ({ args }: (typeof runs)[number]): boolean => Object.keys(args).length === 0;
    const workedFirst = runs.toSorted((a, b) => Number(hasWorked(b.calls[0])) - Number(hasWorked(a.calls[0])));
    for (const { name, args, tool } of workedFirst.slice(0, MAX_TOOLS_TRIED)) {
      const { params: headerParams } = headerParamsOf(tool.inputSchema);
      const call = (meta?: JsonObject): Send =>
        sender(server, "tools/call", { name, arguments: args }, { meta, headerParams });
      const what = `tools/call "${name}" with`;
      const withMeta = worstOf([
        await compare(`${what} a progress token in \`_meta\``, call(), call({ progressToken: server.wire.nextId() })),
        await compare(`${what} a client's own key in \`_meta\``, call(), call({ "com.example/trace": "1" })),
      ]);
      outcomes.push(breaksClients(withMeta, server.revision));
      if (withMeta) break;
    }
    const name = workedFirst.find(hasNoArguments)?.name;
    if (name !== undefined) {
      const [plain, bare] = [{ name, arguments: {} }, { name }].map((params) => sender(server, "tools/call", params));
      outcomes.push(await compare(`tools/call "${name}" with no \`arguments\``, plain as Send, bare as Send));
    }
    return worstOf(outcomes);
  }),
});

const httpSpellings = rule({
  id: "interop/http-spellings",
  title: "A POST works in each way that HTTP lets a client write it",
  level: "advice",
  transports: ["http", "sse"],
  spec: {
    "2024-11-05": "basic/transports#http-with-sse",
    "2025-03-26": "basic/transports#sending-messages-to-the-server",
    "2026-07-28": "basic/transports/streamable-http#sending-messages",
  },
  fix: "Parse `Accept` instead of comparing its text, read header names in any case, and read a body to its end without `Content-Length`.",
  faults: ["refuse-chunked"],
  stage: "disruptive",
  probe: aside(async (server) => {
    const usual: Record<string, string> =
      server.transport === "http" ? { ...POST_HEADERS, ...(await server.session()).headers } : {};
    const lowerCase = Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value]));
    const spellings: [string, Record<string, string>, Ground?][] = [
      [`\`Accept: ${SSE_TYPE},${JSON_TYPE}\``, { Accept: `${SSE_TYPE},${JSON_TYPE}` }],
      ["header names in lower case", lowerCase, SDK_1],
      [
        "a chunked body",
        { "Transfer-Encoding": "chunked" },
        reported("The C# SDK's client", "2026-05", "witchan/ios-mcp/issues/1"),
      ],
    ];
    const method = server.harmlessMethod;
    const outcomes: Outcome[] = [];
    for (const [how, headers, ground] of spellings) {
      // A platform's own `fetch` may refuse to send it, which says nothing of the server.
      const varied: Send = async () => {
        const call = await sender(server, method, undefined, { headers, expectsRefusal: true })();
        return call?.request.http?.response && call;
      };
      outcomes.push(await compare(`${method} with ${how}`, sender(server, method), varied, ground));
    }
    await server.settle();
    return worstOf(outcomes);
  }),
});

const FOREIGN_TEXT = "mcpscope-éĐ語🙂";
/** Its start, as any other encoding reads it. */
const MISREAD = /mcpscope-(?![éÉ\uFFFD])\P{ASCII}+/u;

const anyLanguage = rule({
  id: "interop/any-language",
  title: "A request may hold text in any language",
  level: "advice",
  spec: "basic/transports",
  fix: "Read requests as UTF-8 whatever the system's locale is, and count a body's length in bytes.",
  faults: ["refuse-non-ascii"],
  stage: "disruptive",
  probe: aside(async (server) => {
    const method = server.harmlessMethod;
    const saying = (text: string): Send => sender(server, method, undefined, { meta: { "com.example/note": text } });
    const outcome = await compare(`${method} with text that isn't ASCII`, saying("plain"), saying(FOREIGN_TEXT));
    if (outcome?.status === "fail") return breaksClients(outcome, server.revision);
    const runs = quickestRuns(server, (run) => isRepeatable(run) && freeTextArgumentOf(run));
    for (const run of runs.slice(0, MAX_TOOLS_TRIED)) {
      const call = await callOnce(server, {
        ...run,
        args: { ...run.args, [`${freeTextArgumentOf(run)}`]: FOREIGN_TEXT },
      });
      const [misread] = MISREAD.exec(stringifyJson(call.response?.value ?? null)) ?? [];
      if (!misread) continue;
      return breaks(
        fail(`The tool "${run.name}" read "${FOREIGN_TEXT}" as "${misread}".`, FOREIGN_TEXT, misread, call),
        reported("Claude Desktop", "2025-02", "modelcontextprotocol/python-sdk/issues/199"),
      );
    }
    return outcome;
  }),
});

const crlf = rule({
  id: "interop/crlf",
  title: "A line may end in CR LF",
  level: "advice",
  transports: ["stdio"],
  spec: { "2024-11-05": "basic/transports#stdio", "2026-07-28": "basic/transports/stdio" },
  fix: "Split stdin at LF and leave the rest to the JSON parser, to which CR is white space.",
  faults: ["refuse-crlf"],
  stage: "hazardous",
  probe: aside((server) => {
    const method = server.harmlessMethod;
    return compare(`${method} ending in CR LF`, sender(server, method), async () => {
      const session = await server.session();
      const call = (await session.send(`${stringifyJson(session.message(method))}\r`)).messages[0]?.call;
      if (call) await session.awaitAnswer(call, server.wire.silenceMs);
      return call;
    });
  }),
});

const unknownCapabilities = rule({
  id: "interop/unknown-capabilities",
  title: "A client may declare capabilities that the server doesn't know",
  level: "advice",
  revisions: HANDSHAKE,
  spec: "basic/lifecycle#capability-negotiation",
  fix: "Ignore unknown fields when reading `initialize`. Newer clients declare more than this revision has.",
  faults: ["refuse-unknown-capabilities"],
  stage: "disruptive",
  probe: aside((server) =>
    onceForProcess(server, "unknown capabilities", () => {
      const open = (offer: "none" | "future"): Send => {
        return async () =>
          (await server.run.connector.open(server.revision, { offer, answerOnly: true })).session?.opening;
      };
      return compare("initialize with capabilities of a later revision", open("none"), open("future"), SDK_1);
    }),
  ),
});

const discoverFirst = rule({
  id: "interop/discover-first",
  title: "The handshake still works after a newer client has tried `server/discover`",
  level: "advice",
  revisions: HANDSHAKE,
  transports: ["http", "stdio"],
  spec: specUrl(LATEST_REVISION, "basic/transports/stdio#backward-compatibility"),
  fix: "Answer an unknown request that comes before `initialize` with the error -32601, and go on reading.",
  faults: ["exit-on-discover", "discover-gets-500"],
  stage: "disruptive",
  probe: aside((server) =>
    server.once("discover first", async () => {
      if (server.transport === "http") return discoverOverHttp(server);
      const { connector } = server.run;
      const { session } = await connector.open(LATEST_REVISION);
      if (!session) return notChecked("The server didn't start again.");
      const discover = await session.request("server/discover", undefined, { waitMs: server.wire.patienceMs * 2 });
      if (hasWorked(discover)) return pass;
      const opening = session.hasEnded ? undefined : (await session.send(server.opening().body)).messages[0]?.call;
      if (opening) await session.awaitAnswer(opening);
      if (wasAccepted(opening)) return pass;
      const actual = session.hasEnded || !opening ? "it exits" : `initialize gets ${answerText(opening)}`;
      const message = `When server/discover comes first, ${actual}, so newer clients can't fall back to the handshake.`;
      return breaks(
        fail(message, "an error, and then the handshake", actual, discover, opening, session.conversation?.ended),
        reported("GitHub Copilot CLI", "2026-09", "github/copilot-cli/issues/4809"),
      );
    }),
  ),
});

async function discoverOverHttp(server: Subject): Promise<Outcome> {
  const ask = (): Promise<HttpExchange> =>
    server.http({ method: "POST", ...server.run.connector.opening(LATEST_REVISION) });
  const isFatal = ({ response, sent }: HttpExchange): boolean =>
    response?.status === 404
      ? codeOf(sent[0]?.call) !== ErrorCode.methodNotFound
      : [500, 501].includes(response?.status ?? 0);
  if (!isFatal(await ask())) return pass;
  const exchange = await ask();
  if (!isFatal(exchange)) return undefined;
  const got = statusLine(exchange);
  const message = `server/discover got ${got}, so newer clients don't fall back to the handshake.`;
  const fix = "Answer a request that has no session, or an unknown method, with HTTP 400 and a JSON-RPC error.";
  return breaks(
    { ...fail(message, "HTTP 400", got, exchange), fix },
    exchange.response?.status === 404
      ? reported("The C# SDK's client", "2026-07", "modelcontextprotocol/csharp-sdk/issues/1765")
      : SDK_2,
  );
}

/** Over stdio each try starts the server, and how it reads its first message is the same in every revision. */
function onceForProcess(server: Subject, key: string, probe: () => Promise<Outcome>): Promise<Outcome> {
  return server.transport === "stdio" ? server.once(key, probe) : probe();
}

export const VARIATION_RULES: Rule[] = [
  optionalFields,
  httpSpellings,
  anyLanguage,
  crlf,
  unknownCapabilities,
  discoverFirst,
];
