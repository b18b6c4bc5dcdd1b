// Legal answers that send a client round in circles: listing, connecting or opening its stream again and again.

import { canonicalJson } from "../../../../protocol/json/json.ts";
import { ErrorCode } from "../../../../protocol/mcp/jsonrpc.ts";
import { codeOf, isStream, resultOf } from "../../../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall } from "../../../../protocol/wire/traffic.ts";
import { breaks, fail, pass } from "../../outcome.ts";
import { MADE_UP } from "../../reading.ts";
import { type Rule, rule } from "../../rule.ts";
import { reported } from "../grounds.ts";
import { HANDSHAKE, SESSIONS } from "../shared.ts";
import { aside } from "./shared.ts";

const CHANGED = "notifications/tools/list_changed";
const LISTINGS = 3;
const AT_ONCE_MS = 500;

const noIdleChanges = rule({
  id: "interop/no-idle-changes",
  title: "Listing the tools doesn't announce that they have changed",
  level: "advice",
  revisions: HANDSHAKE,
  spec: "server/tools#list-changed-notification",
  fix: "Send `list_changed` only when the list differs from before, and never from the handler of `tools/list`.",
  faults: ["change-on-every-list"],
  needs: "tools",
  probe: aside(async (server) => {
    const session = await server.session();
    const announced = (): number => session.heard.filter(({ method }) => method === CHANGED).length;
    const [listed] = (await server.listing("tools")).pages;
    const isHeard = listed?.request.conversation === session.conversation;
    if (isHeard && !(await server.wire.until(announced, server.wire.graceMs, listed?.response?.entry))) return pass;
    const calls: WireCall[] = [];
    while (calls.length < LISTINGS) {
      const before = announced();
      calls.push(await session.request("tools/list"));
      if (!(await server.wire.until(() => announced() > before, server.wire.graceMs))) return pass;
    }
    if (new Set(calls.map((call) => canonicalJson(resultOf(call) ?? null))).size > 1) return undefined;
    const notice = session.heard.findLast(({ method }) => method === CHANGED);
    const message = "Each tools/list brings a list_changed, though nothing changes, so a client lists without end.";
    return breaks(
      fail(message, "no notification", CHANGED, calls.at(-1), notice),
      reported("Apache Maka", "2026-08", "apache/maka/issues/2981"),
    );
  }),
});

/** With `retry`, the server says how often it wants to be polled. */
function endedAtOnce(stream: HttpExchange): boolean {
  const { request, end, frames } = stream;
  const isShort = end?.outcome === "complete" && end.at - request.at < AT_ONCE_MS;
  return isStream(stream) && isShort && frames.every(({ retry }) => retry === undefined);
}

const streamStaysOpen = rule({
  id: "interop/stream-stays-open",
  title: "A GET stream doesn't end as soon as it has begun",
  level: "advice",
  revisions: SESSIONS,
  transports: ["http"],
  spec: "basic/transports#listening-for-messages-from-the-server",
  fix: "Keep the stream open, or answer GET with 405 if the server has nothing to send on it.",
  faults: ["end-get-at-once"],
  probe: aside(async (server) => {
    const session = await server.session();
    const first = session.stream;
    if (!first || !isStream(first)) return undefined;
    await server.wire.until(() => first.end, server.wire.graceMs, first.response);
    if (!endedAtOnce(first)) return pass;
    const again = await session.listen();
    session.stream = again;
    await server.wire.until(() => again.end, AT_ONCE_MS);
    if (!endedAtOnce(again)) return pass;
    return breaks(
      fail("The GET stream ends at once, so clients open it again without end.", "an open stream", "its end", again),
      reported("The Python SDK's client", "2026-08", "modelcontextprotocol/python-sdk/issues/3356"),
    );
  }),
});

const errorsKeepSession = rule({
  id: "interop/errors-keep-session",
  title: "An unknown method doesn't get 404, which says that the session has ended",
  level: "advice",
  revisions: SESSIONS,
  transports: ["http"],
  spec: "basic/transports#session-management",
  fix: "Send the error -32601 with HTTP 200. Only 2026-07-28, which has no sessions, wants 404.",
  faults: ["unknown-method-gets-404"],
  probe: aside(async (server) => {
    const call = await (await server.session()).request(`${MADE_UP}/method`, undefined, {
      waitMs: server.wire.patienceMs,
      expectsRefusal: true,
    });
    if (codeOf(call) !== ErrorCode.methodNotFound) return undefined;
    if (call.request.http?.response?.status !== 404) return pass;
    const message = "An unknown method got HTTP 404, so a client that asks for what the server lacks starts over.";
    return breaks(
      fail(message, "HTTP 200", "HTTP 404", call),
      reported("A gateway for claude.ai", "2026-07", "googleapis/mcp-toolbox/issues/3588"),
    );
  }),
});

export const RECONNECT_RULES: Rule[] = [noIdleChanges, streamStaysOpen, errorsKeepSession];
