import { remember } from "../../../../protocol/collections/maps.ts";
import { dig, stringifyJson } from "../../../../protocol/json/json.ts";
import { briefly } from "../../../../protocol/json/problem.ts";
import { META } from "../../../../protocol/mcp/messages.ts";
import { decodeHeaderValue, headerParamsOf, routingName } from "../../../../protocol/mcp/routing-headers.ts";
import { HEADER, type HeaderList, headerValue } from "../../../../protocol/transport/http.ts";
import type { WireCall, WireMessage } from "../../../../protocol/wire/traffic.ts";
import { breaks, fail, type Outcome, pass, worstOf } from "../../outcome.ts";
import type { Rule } from "../../rule.ts";
import { SDK_2 } from "../grounds.ts";
import { STATELESS } from "../shared.ts";
import { clientRule } from "./shared.ts";

const HTTP_PAGE = "basic/transports/streamable-http";
const ROUND_TRIPS = "basic/patterns/mrtr#client-requirements-basic-workflow";

/** The call that a message opens, if it is known to be meant for the stateless revision. */
function statelessCall({ kind, method, call, revision }: WireMessage): WireCall | undefined {
  return kind === "request" && method !== "initialize" && revision ? call : undefined;
}

function expectMirrored(headers: HeaderList, name: string, value: unknown): Outcome {
  if (value === undefined || typeof value === "object") return undefined;
  const sent = headerValue(headers, name);
  const decoded = sent === undefined ? undefined : decodeHeaderValue(sent);
  if (decoded === String(value)) return pass;
  const said = sent === undefined ? `The request has no ${name} header.` : `The ${name} header doesn't match the body.`;
  const failure = fail(said, `${name}: ${value}`, sent === undefined ? "no such header" : `${name}: ${sent}`);
  return name === HEADER.protocolVersion && sent === undefined ? failure : breaks(failure, SDK_2);
}

/** What a retry has in common with the request that it repeats. */
function subjectOf({ method, params }: WireCall): string {
  return stringifyJson([method, routingName(method, params)]);
}

export const CLIENT_STATELESS_RULES: Rule[] = [
  clientRule({
    id: "client/request-meta",
    title: "Each request has the revision and the client's capabilities in _meta",
    level: "must",
    revisions: STATELESS,
    spec: "basic#_meta",
    fix: `Put "${META.protocolVersion}" and "${META.clientCapabilities}" in the _meta of every request.`,
    onMessage(message) {
      const call = statelessCall(message);
      if (!call) return undefined;
      const keys = [META.protocolVersion, META.clientCapabilities];
      const missing = keys.filter((key) => dig(call.params, "_meta", key) === undefined).join(" and ");
      return missing
        ? breaks(fail(`The _meta of ${call.method} lacks ${missing}.`, keys.join(" and "), `no ${missing}`), SDK_2)
        : pass;
    },
  }),

  clientRule({
    id: "client/names-itself",
    title: "Each request has the client's name and version in _meta",
    level: "should",
    revisions: STATELESS,
    spec: "basic#_meta",
    fix: `Put "${META.clientInfo}" in the _meta of every request.`,
    yieldsTo: ["client/request-meta"],
    onMessage(message) {
      const call = statelessCall(message);
      if (!call) return undefined;
      if (dig(call.params, "_meta", META.clientInfo) !== undefined) return pass;
      return fail(`The _meta of ${call.method} doesn't say which client sent it.`, META.clientInfo, "no such key");
    },
  }),

  clientRule({
    id: "client/routing-headers",
    title: "Each POST mirrors the revision, the method and the name in its headers",
    level: "must",
    revisions: STATELESS,
    transports: ["http"],
    spec: `${HTTP_PAGE}#request-metadata`,
    fix: `Send ${HEADER.protocolVersion}, ${HEADER.method} and, for a call, read or get, ${HEADER.name}.`,
    onMessage(message) {
      const call = statelessCall(message);
      const headers = message.http?.request.headers;
      if (!call || !headers || message.inBatch) return undefined;
      return worstOf([
        expectMirrored(headers, HEADER.protocolVersion, dig(call.params, "_meta", META.protocolVersion)),
        expectMirrored(headers, HEADER.method, call.method),
        expectMirrored(headers, HEADER.name, routingName(call.method, call.params)),
      ]);
    },
  }),

  clientRule({
    id: "client/param-headers",
    title: "Arguments marked x-mcp-header are mirrored in headers",
    level: "must",
    revisions: STATELESS,
    transports: ["http"],
    spec: `${HTTP_PAGE}#custom-headers-from-tool-parameters`,
    fix: `Send each marked argument as ${HEADER.paramPrefix}NAME, in the Base64 form if it isn't plain ASCII.`,
    onMessage(message, { catalog }) {
      const call = statelessCall(message);
      const headers = message.http?.request.headers;
      const tool = call?.method === "tools/call" && catalog.find("tools", call.params?.name);
      if (!tool || !headers) return undefined;
      const { params, problems } = headerParamsOf(tool.inputSchema);
      if (problems.length > 0) return undefined;
      return worstOf(
        params.map(({ header, path }) => expectMirrored(headers, header, dig(call.params, "arguments", ...path))),
      );
    },
  }),

  clientRule({
    id: "client/echoes-request-state",
    title: "A retry carries exactly the requestState that the server gave",
    level: "must",
    revisions: STATELESS,
    spec: ROUND_TRIPS,
    fix: "Copy requestState into the retry untouched, and send none if the server gave none.",
    onEntry({ messages }, { memory, conversation }) {
      const issued = memory(() => new Map<string, true>());
      const outcomes = messages.map(({ kind, value, call }): Outcome => {
        if (!call) return undefined;
        if (dig(value, "result", "resultType") === "input_required") {
          remember(issued, subjectOf(call), true);
          remember(issued, subjectOf(call) + stringifyJson([dig(value, "result", "requestState")]), true);
        }
        const state = call.params?.requestState;
        const isRetry = kind === "request" && (state !== undefined || call.params?.inputResponses !== undefined);
        if (!isRetry || !issued.has(subjectOf(call))) return undefined;
        if (issued.has(subjectOf(call) + stringifyJson([state]))) return pass;
        if (conversation.hasGaps) return undefined;
        const actual = state === undefined ? "no requestState" : briefly(state);
        return fail(
          `The retry of ${call.method} doesn't have the requestState that the server gave.`,
          "the server's requestState",
          actual,
        );
      });
      return worstOf(outcomes);
    },
  }),

  clientRule({
    id: "client/retry-has-new-id",
    title: "A retry with input has an id of its own",
    level: "must",
    revisions: STATELESS,
    spec: ROUND_TRIPS,
    fix: "Give the retry a new id: it is a request of its own.",
    onMessage(message, { conversation }) {
      const previous = statelessCall(message)?.previous;
      // Over HTTP only a requestState shows that both requests came from one client.
      if (!previous || (conversation.transport === "http" && !message.call?.params?.requestState)) return undefined;
      if (previous.request.id !== message.id) return pass;
      return fail(
        `The retry of ${message.method} has the first request's id.`,
        "a new id",
        briefly(message.id),
        previous,
      );
    },
  }),
];
