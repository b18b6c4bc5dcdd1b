import { meta } from "../correct/setup.mjs";
import { after, before, drop, onError, onSent, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "jsonrpc-missing-on-errors",
    "2024-11-05 stdio must basic/messages",
    "Error responses lack the jsonrpc member.",
    { send: (message) => message.error && drop(message, "jsonrpc") },
  ),
  plant(
    "result-with-null-error",
    "2024-11-05 sse must basic/messages",
    "Successful responses also carry error: null.",
    { send: (message) => message.result && set(message, { error: null }) },
  ),
  plant("error-code-is-text", "2025-03-26 http must basic/index", "The code for an unknown prompt is a string.", {
    codes: { prompt: "-32602" },
  }),
  plant(
    "error-without-message",
    "2025-06-18 stdio must basic/index",
    "Method-not-found errors have no message.",
    onError(-32601, ({ error }) => drop(error, "message")),
  ),
  plant("string-id-becomes-number", "2025-06-18 http must basic/index", "A string request id comes back as a number.", {
    send: (message) =>
      !message.method && typeof message.id === "string" && set(message, { id: Number.parseInt(message.id, 10) || 0 }),
  }),
  plant(
    "id-zero-is-ignored",
    "2025-11-25 stdio must basic/index",
    "A request with id 0 is taken for a notification and never answered.",
    { send: (message) => (message.id === 0 ? [] : undefined) },
  ),
  plant(
    "error-loses-id",
    "2025-11-25 http must basic/index",
    "Method-not-found errors leave out the id of the request.",
    onError(-32601, (message) => drop(message, "id")),
  ),
  plant(
    "notification-with-null-id",
    "2025-03-26 stdio must basic/index",
    "Log notifications carry id: null.",
    onSent("notifications/message", (message) => set(message, { id: null })),
  ),
  plant(
    "notification-is-answered",
    "2025-06-18 stdio must basic/index",
    "An unknown notification gets an error response.",
    { skip: "silence" },
  ),
  plant("answered-twice", "2024-11-05 stdio must basic/messages", "prompts/list is answered twice.", {
    send: (message) => (message.result?.prompts ? [message, message] : undefined),
  }),
  plant("unknown-method-succeeds", "2025-03-26 http must basic/index", "An unknown method gets an empty result.", {
    instead: { method: {} },
  }),
  plant(
    "unknown-method-wrong-code",
    "2025-11-25 stdio must basic/index",
    "An unknown method gets -32603 in place of -32601.",
    { codes: { method: -32603 } },
  ),
  plant(
    "parse-error-wrong-code",
    "2025-06-18 http must basic/index",
    "A body that isn't JSON gets -32603 in place of -32700.",
    { codes: { parse: -32603 } },
  ),
  plant("batch-refused-stdio", "2025-03-26 stdio must basic/index", "A JSON-RPC batch is refused as invalid.", {
    skip: "batch",
  }),
  plant(
    "server-reuses-request-id",
    "2025-06-18 stdio must basic/index",
    "All of the server's own requests in a session have the same id.",
    before("tools/call", ({ peer }) => set(peer, { lastId: 0 })),
  ),
  plant(
    "meta-key-malformed",
    "2025-11-25 http must basic/index",
    "A tool result has a _meta key whose prefix starts with a digit and whose name ends in a hyphen.",
    onTool("echo", (result) => set(result, { _meta: { "3rd.party/trace-": "x" } })),
  ),
  plant(
    "result-type-missing",
    "2026-07-28 http must basic/index",
    "prompts/get results lack resultType.",
    after("prompts/get", (result) => drop(result, "resultType")),
  ),
  plant(
    "result-type-unknown",
    "2026-07-28 stdio must basic/index",
    'Completion results have the resultType "success".',
    after("completion/complete", (result) => set(result, { resultType: "success" })),
  ),
  plant(
    "reserved-error-code",
    "2026-07-28 stdio must basic/index",
    "An unknown tool gets -32050, an undefined code in the range kept for the specification.",
    { codes: { tool: -32050 } },
  ),
  plant(
    "capabilities-not-required",
    "2026-07-28 stdio must basic/index",
    "A request without clientCapabilities in _meta is served.",
    { skip: "meta capabilities" },
  ),
  plant(
    "missing-meta-is-200",
    "2026-07-28 http must basic/index",
    "A request that lacks required _meta is refused with HTTP 200, not 400.",
    { statuses: { meta: 200 } },
  ),
  plant(
    "server-info-only-in-discover",
    "2026-07-28 http should basic/index",
    "Only the discover result names the server in _meta.",
    { send: ({ result }) => result && !result.supportedVersions && drop(result._meta, meta("serverInfo")) },
  ),
  plant(
    "missing-capability-not-named",
    "2026-07-28 http must basic/index",
    "The -32021 error has no data.requiredCapabilities.",
    onError(-32021, ({ error }) => drop(error, "data")),
  ),
  plant("icon-sizes-is-text", "2025-11-25 stdio must basic/index", "A tool's icon has sizes as a string, not a list.", {
    tools: ({ echo }) => set(echo, { icons: [{ src: "data:image/png;base64,AAAA", sizes: "48x48" }] }),
  }),
];
