import { refuse } from "../correct/setup.mjs";
import { after, before, drop, onSent, plant, set } from "./plant.mjs";

export default [
  plant(
    "cache-hints-missing",
    "2026-07-28 http must server/utilities/caching",
    "resources/templates/list has no caching hints.",
    after("resources/templates/list", (result) => set(result, { ttlMs: undefined, cacheScope: undefined })),
  ),
  plant(
    "ttl-negative",
    "2026-07-28 stdio must server/utilities/caching",
    "resources/read has a ttlMs of -1.",
    after("resources/read", (result) => set(result, { ttlMs: -1 })),
  ),
  plant(
    "cache-scope-varies",
    "2026-07-28 http must server/utilities/caching",
    "The second page of prompts is private and the first public.",
    after("prompts/list", (result, { params }) => params.cursor && set(result, { cacheScope: "private" })),
  ),
  plant(
    "completions-not-declared",
    "2025-06-18 stdio must server/utilities/completion",
    "Completion is served without the completions capability.",
    after("initialize", ({ capabilities }) => drop(capabilities, "completions")),
  ),
  plant(
    "completion-too-long",
    "2024-11-05 stdio must server/utilities/completion",
    "A completion has 150 values.",
    after("completion/complete", ({ completion }) =>
      set(completion, { values: Array.from({ length: 150 }, (_, index) => `v${index}`), total: 150 }),
    ),
  ),
  plant(
    "completion-of-unknown-prompt",
    "2025-11-25 http should server/utilities/completion",
    "Completion for an unknown prompt succeeds.",
    { instead: { "completion ref": { completion: { values: [] } } } },
  ),
  plant(
    "logging-not-declared",
    "2025-03-26 http must server/utilities/logging",
    "Log messages are sent without the logging capability.",
    after("initialize", ({ capabilities }) => drop(capabilities, "logging")),
  ),
  plant(
    "log-level-misnamed",
    "2024-11-05 sse must server/utilities/logging",
    "Log messages have the level warn, which isn't one of the eight.",
    onSent("notifications/message", ({ params }) => set(params, { level: "warn" })),
  ),
  plant(
    "invalid-level-accepted",
    "2025-06-18 http should server/utilities/logging",
    "logging/setLevel accepts an unknown level.",
    { instead: { level: {} } },
  ),
  plant(
    "log-holds-a-secret",
    "2025-11-25 stdio must server/utilities/logging",
    "A log message holds a database password.",
    onSent("notifications/message", ({ params }) =>
      set(params, { data: { user: "admin", password: "correct-horse-9" } }),
    ),
  ),
  plant(
    "logs-unasked",
    "2026-07-28 http must server/utilities/logging",
    "A request without logLevel gets log messages.",
    { skip: "log opt-in" },
  ),
  plant(
    "logs-below-level",
    "2026-07-28 stdio must server/utilities/logging",
    "Log messages below the requested level are sent.",
    { skip: "log level" },
  ),
  plant(
    "invalid-cursor-accepted",
    "2025-11-25 stdio should server/utilities/pagination",
    "prompts/list answers an invalid cursor with the first page.",
    { skip: "cursor of prompts" },
  ),
  plant(
    "next-cursor-null",
    "2025-03-26 http must server/utilities/pagination",
    "The last page of tools has nextCursor: null.",
    after("tools/list", (result) => set(result, { nextCursor: result.nextCursor ?? null })),
  ),
  plant(
    "cursor-works-once",
    "2025-06-18 stdio should server/utilities/pagination",
    "A cursor for resources is refused the second time that it is used.",
    before("resources/list", ({ params, peer }) => {
      if (params.cursor && peer.spent === params.cursor) refuse("cursor", "Invalid cursor");
      peer.spent = params.cursor;
    }),
  ),
];
