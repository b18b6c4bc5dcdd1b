import { Refusal } from "../correct/setup.mjs";
import { after, before, drop, notification, onError, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "echoes-any-version",
    "2025-06-18 http must basic/lifecycle",
    "initialize echoes whichever version was asked for, even one that doesn't exist.",
    after("initialize", (result, { params }) => set(result, { protocolVersion: params.protocolVersion })),
  ),
  plant(
    "server-info-lacks-version",
    "2024-11-05 sse must basic/lifecycle",
    "serverInfo has no version.",
    after("initialize", ({ serverInfo }) => drop(serverInfo, "version")),
  ),
  plant(
    "capability-is-boolean",
    "2025-03-26 stdio must basic/lifecycle",
    "The logging capability is true, not an object.",
    after("initialize", ({ capabilities }) => set(capabilities, { logging: true })),
  ),
  plant(
    "instructions-null",
    "2025-11-25 http must basic/lifecycle",
    "The initialize result has instructions: null.",
    after("initialize", (result) => set(result, { instructions: null })),
  ),
  plant(
    "request-before-initialized",
    "2025-06-18 stdio should basic/lifecycle",
    "roots/list is sent right behind the initialize result, before notifications/initialized.",
    {
      send: (message) => message.result?.serverInfo && [message, { jsonrpc: "2.0", id: "early", method: "roots/list" }],
    },
  ),
  plant(
    "sampling-not-negotiated",
    "2025-11-25 http must basic/lifecycle",
    "A tool asks for sampling from a client that didn't declare it.",
    { skip: "sampling capability" },
  ),
  plant(
    "list-changed-not-declared",
    "2025-06-18 stdio must basic/lifecycle",
    "prompts/list_changed is sent though listChanged wasn't declared for prompts.",
    before("prompts/get", ({ peer }) => void peer.push(notification("prompts/list_changed"))),
  ),
  plant(
    "audio-before-its-revision",
    "2024-11-05 stdio must server/tools",
    "A tool returns audio content, which 2024-11-05 doesn't have.",
    onTool("snapshot", ({ content }) => content.push({ type: "audio", data: "AAAA", mimeType: "audio/wav" })),
  ),
  plant(
    "unknown-version-served",
    "2026-07-28 stdio must basic/versioning",
    "A request for an unknown protocol version is served.",
    { skip: "version" },
  ),
  plant(
    "supported-versions-not-listed",
    "2026-07-28 http must basic/versioning",
    "The -32022 error doesn't list the supported versions.",
    onError(-32022, ({ error }) => drop(error.data, "supported")),
  ),
  plant(
    "extension-without-prefix",
    "2026-07-28 stdio must basic/versioning",
    "An extension's identifier has no prefix.",
    after("server/discover", ({ capabilities }) => set(capabilities, { extensions: { widgets: {} } })),
  ),
  plant(
    "initialize-error-names-no-version",
    "2026-07-28 stdio should basic/versioning",
    "The error for initialize doesn't say which versions are supported.",
    {
      send: (message, { request }) =>
        request?.method === "initialize" && set(message, { error: { code: -32601, message: "Method not found" } }),
    },
  ),
  plant(
    "discover-not-implemented",
    "2026-07-28 http must server/discover",
    "server/discover is an unknown method, though all else works.",
    before("server/discover", () => {
      throw new Refusal("method", -32601, "Method not found", { status: 404 });
    }),
  ),
  plant(
    "discover-lists-refused-version",
    "2026-07-28 stdio must server/discover",
    "discover lists a version that the server then refuses as unsupported.",
    after("server/discover", ({ supportedVersions }) => supportedVersions.push("2025-11-25")),
  ),
];
