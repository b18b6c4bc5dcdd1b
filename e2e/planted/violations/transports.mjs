import { randomUUID } from "node:crypto";
import { before, plant, set } from "./plant.mjs";

export default [
  plant("banner-on-stdout", "2024-11-05 stdio must basic/transports", "A start-up banner is printed on stdout.", {
    start: () => console.log("Server running on stdio"),
  }),
  plant(
    "json-log-on-stdout",
    "2025-11-25 stdio must basic/transports",
    "Each tool call prints a JSON log line, not an MCP message, on stdout.",
    before("tools/call", () => console.log(JSON.stringify({ level: 30, msg: "tool called" }))),
  ),
  plant(
    "pretty-printed-message",
    "2025-03-26 stdio must basic/transports",
    "The resources/read response is spread over several lines.",
    { frame: (line, message) => (message.result?.contents ? `${JSON.stringify(message, null, 2)}\n` : line) },
  ),
  plant(
    "latin-1-output",
    "2025-06-18 stdio must basic/transports",
    "Output is encoded as Latin-1, so the é in a resource isn't UTF-8.",
    { frame: (line) => Buffer.from(line, "latin1") },
  ),
  plant(
    "outstays-its-input",
    "2026-07-28 stdio should basic/transports/stdio",
    "The process runs on after its stdin is closed.",
    { skip: "exit" },
  ),
  plant(
    "request-on-stdout",
    "2026-07-28 stdio must basic/transports/stdio",
    "The server writes a ping request of its own during a tool call.",
    before("tools/call", ({ request, send }) => void send({ id: `ping-${request.id}`, method: "ping" })),
  ),
  plant("sse-origin-unchecked", "2024-11-05 sse must basic/transports", "Any Origin may open the stream and post.", {
    skip: "origin",
  }),
  plant(
    "sse-endpoint-is-json",
    "2024-11-05 sse must basic/transports",
    "The endpoint event holds a JSON object, not a URI.",
    { endpoint: (path) => `event: endpoint\ndata: ${JSON.stringify({ uri: path })}\n\n` },
  ),
  plant(
    "sse-wrong-event-name",
    "2024-11-05 sse must basic/transports",
    "Notifications are sent as events named notification, not message.",
    {
      frame: (frame, message) =>
        message.method && !message.id ? frame.replace("event: message", "event: notification") : frame,
    },
  ),
  plant(
    "origin-unchecked-on-get",
    "2025-06-18 http must basic/transports",
    "Origin is checked on POST but not on GET.",
    { skip: "origin of GET" },
  ),
  plant("origin-refused-with-400", "2025-11-25 http must basic/transports", "A foreign Origin gets 400, not 403.", {
    statuses: { origin: 400 },
  }),
  plant(
    "notification-gets-204",
    "2025-03-26 http must basic/transports",
    "An accepted notification gets 204, not 202.",
    { head: (head) => head.status === 202 && set(head, { status: 204 }) },
  ),
  plant("accepted-with-body", "2025-06-18 http must basic/transports", "The 202 for a notification has a body.", {
    head: (head) => head.status === 202 && set(head, { body: "Accepted" }),
  }),
  plant("json-as-text-plain", "2025-03-26 http must basic/transports", "JSON responses are labelled text/plain.", {
    head: ({ headers }) =>
      headers["content-type"] === "application/json" && set(headers, { "content-type": "text/plain" }),
  }),
  plant(
    "stream-not-primed",
    "2025-11-25 http should basic/transports",
    "Streams don't begin with an event that has an id and empty data.",
    { skip: "priming" },
  ),
  plant(
    "stream-left-open",
    "2025-06-18 http should basic/transports",
    "A POST's stream stays open after the response.",
    { skip: "close stream" },
  ),
  plant(
    "get-answers-html",
    "2025-03-26 http must basic/transports",
    "GET gets an HTML page, neither a stream nor 405.",
    {
      head: (head, { method }) =>
        method === "GET" &&
        head.status === 200 &&
        set(head, { headers: { "content-type": "text/html" }, body: "<p>MCP</p>" }),
    },
  ),
  plant(
    "response-on-get-stream",
    "2025-11-25 http must basic/transports",
    "A fresh GET stream carries a JSON-RPC response.",
    { getStream: (write) => write({ jsonrpc: "2.0", id: "connected", result: {} }) },
  ),
  plant(
    "broadcast-on-all-streams",
    "2025-06-18 http must basic/transports",
    "A resource update is sent on every open GET stream of the session.",
    { skip: "one stream" },
  ),
  plant(
    "event-ids-restart",
    "2025-03-26 http must basic/transports",
    "Event ids start again from 1 on each stream of a session.",
    { eventId: (_, count) => String(count) },
  ),
  plant(
    "replays-other-streams",
    "2025-11-25 http must basic/transports",
    "Resuming a stream also replays the events of other streams.",
    { skip: "own replay" },
  ),
  plant("session-id-with-space", "2025-06-18 http must basic/transports", "The session id has a space in it.", {
    sessionId: () => `session ${randomUUID()}`,
  }),
  plant(
    "session-id-is-the-time",
    "2025-11-25 http should basic/transports",
    "The session id is the time in milliseconds, so it can be guessed.",
    { sessionId: () => String(Date.now()) },
  ),
  plant(
    "missing-session-is-500",
    "2025-03-26 http should basic/transports",
    "A request without the required session id gets 500, not 400.",
    { statuses: { "no session": 500 } },
  ),
  plant(
    "ended-session-is-400",
    "2025-11-25 http must basic/transports",
    "A request in an ended session gets 400, not 404.",
    { statuses: { "unknown session": 400 } },
  ),
  plant(
    "version-header-unchecked",
    "2025-06-18 http must basic/transports",
    "An unsupported MCP-Protocol-Version header is accepted.",
    { skip: "version header" },
  ),
];
