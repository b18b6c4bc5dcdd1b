import { drop, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "origin-matched-by-prefix",
    "2026-07-28 http must basic/transports/streamable-http",
    "Origin is matched by its start, so localhost.attacker.example passes.",
    { skip: "whole origin" },
  ),
  plant(
    "buffering-header-missing",
    "2026-07-28 http should basic/transports/streamable-http",
    "Streams lack X-Accel-Buffering: no.",
    { head: ({ headers }) => drop(headers, "x-accel-buffering") },
  ),
  plant(
    "unrelated-notification-on-stream",
    "2026-07-28 http must basic/transports/streamable-http",
    "A tool call's stream carries tools/list_changed, which has nothing to do with it.",
    onTool("echo", (_, { notify }) => notify("notifications/tools/list_changed")),
  ),
  plant(
    "version-header-not-compared",
    "2026-07-28 http must basic/transports/streamable-http",
    "The version header may differ from the version in _meta.",
    { skip: "compare mcp-protocol-version" },
  ),
  plant(
    "unsupported-version-is-200",
    "2026-07-28 http must basic/transports/streamable-http",
    "The unsupported-version error comes with HTTP 200, not 400.",
    { statuses: { version: 200 } },
  ),
  plant(
    "unknown-method-is-200",
    "2026-07-28 http must basic/transports/streamable-http",
    "Method-not-found comes with HTTP 200, not 404.",
    { statuses: { method: 200 } },
  ),
  plant(
    "method-header-optional",
    "2026-07-28 http must basic/transports/streamable-http",
    "A request without Mcp-Method is served.",
    { skip: "require mcp-method" },
  ),
  plant(
    "method-header-any-case",
    "2026-07-28 http must basic/transports/streamable-http",
    "The value of Mcp-Method is compared without regard to case.",
    { skip: "method case" },
  ),
  plant(
    "name-header-unchecked-for-read",
    "2026-07-28 http must basic/transports/streamable-http",
    "Mcp-Name is checked for tools and prompts, but not for resources/read.",
    { skip: "name of resources/read" },
  ),
  plant(
    "name-header-not-decoded",
    "2026-07-28 http must basic/transports/streamable-http",
    "A Base64-encoded Mcp-Name is compared undecoded, and refused.",
    { skip: "decode mcp-name" },
  ),
  plant(
    "param-header-not-compared",
    "2026-07-28 http must basic/transports/streamable-http",
    "Mcp-Param-Region may differ from the argument.",
    { skip: "compare mcp-param-region" },
  ),
  plant(
    "header-mismatch-wrong-code",
    "2026-07-28 http must basic/transports/streamable-http",
    "A header mismatch gets -32600, not -32020.",
    { codes: { header: -32600 } },
  ),
  plant("get-is-404", "2026-07-28 http should basic/transports/streamable-http", "GET and DELETE get 404, not 405.", {
    head: (head) => head.status === 405 && set(head, { status: 404 }),
  }),
  plant(
    "session-id-echoed",
    "2026-07-28 http should basic/transports/streamable-http",
    "An Mcp-Session-Id from the client is echoed.",
    {
      head: (head, { headers }) =>
        headers["mcp-session-id"] && set(head.headers, { "mcp-session-id": headers["mcp-session-id"] }),
    },
  ),
];
