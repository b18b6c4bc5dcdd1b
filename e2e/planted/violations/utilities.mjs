import { Refusal } from "../correct/setup.mjs";
import { after, before, drop, notification, onSent, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "ping-not-empty",
    "2024-11-05 sse must basic/utilities/ping",
    'ping is answered with { status: "pong" }.',
    before("ping", () => ({ status: "pong" })),
  ),
  plant(
    "ping-unknown",
    "2025-03-26 stdio must basic/utilities/ping",
    "ping is an unknown method.",
    before("ping", () => {
      throw new Refusal("method", -32601, "Method not found");
    }),
  ),
  plant(
    "progress-stalls",
    "2025-06-18 http must basic/utilities/progress",
    "The last progress notification repeats the value before it.",
    onSent("notifications/progress", ({ params }) => set(params, { progress: Math.min(params.progress, 2) })),
  ),
  plant(
    "progress-unasked",
    "2024-11-05 stdio must basic/utilities/progress",
    "A call without a progress token gets progress under a made-up one.",
    onTool(
      "count",
      (_, { params, notify }) =>
        params._meta?.progressToken === undefined &&
        notify("notifications/progress", { progressToken: "count", progress: 1 }),
    ),
  ),
  plant(
    "progress-after-result",
    "2025-11-25 stdio must basic/utilities/progress",
    "One more progress notification follows the result.",
    {
      send: (message, { params }) =>
        message.result &&
        params.name === "count" &&
        params._meta?.progressToken !== undefined && [
          message,
          notification("progress", { progressToken: params._meta.progressToken, progress: 4 }),
        ],
    },
  ),
  plant(
    "progress-token-stringified",
    "2025-03-26 http must basic/utilities/progress",
    "An integer progress token comes back as a string.",
    onSent("notifications/progress", ({ params }) => set(params, { progressToken: String(params.progressToken) })),
  ),
  plant(
    "unknown-cancel-crashes",
    "2025-06-18 stdio should basic/utilities/cancellation",
    "Cancelling an unknown request ends the process.",
    before("notifications/cancelled", ({ params, peer }) => peer.running.has(params?.requestId) || process.exit(1)),
  ),
  plant(
    "task-required-not-enforced",
    "2025-11-25 http must basic/utilities/tasks",
    "A tool that requires a task also runs without one.",
    { skip: "task required" },
  ),
  plant(
    "task-timestamp-not-iso",
    "2025-11-25 stdio must basic/utilities/tasks",
    "tasks/get gives createdAt as an HTTP date, not ISO 8601.",
    after("tasks/get", (task) => set(task, { createdAt: new Date(task.createdAt).toUTCString() })),
  ),
  plant(
    "task-result-not-related",
    "2025-11-25 http must basic/utilities/tasks",
    "The result of tasks/result lacks the related-task metadata.",
    after("tasks/result", (result) => drop(result, "_meta")),
  ),
  plant(
    "ended-task-cancelled",
    "2025-11-25 stdio must basic/utilities/tasks",
    "A completed task can still be cancelled.",
    { skip: "task ended" },
  ),
  plant(
    "unknown-task-wrong-code",
    "2025-11-25 http must basic/utilities/tasks",
    "An unknown task id gets -32603, not -32602.",
    { codes: { task: -32603 } },
  ),
  plant(
    "task-not-listed",
    "2025-11-25 stdio must basic/utilities/tasks",
    "tasks/list leaves out tasks that tasks/get finds.",
    after("tasks/list", (result) => set(result, { tasks: [] })),
  ),
  plant(
    "elicitation-schema-nested",
    "2025-06-18 http must client/elicitation",
    "A form asks for a nested object.",
    onSent("elicitation/create", ({ params }) =>
      set(params.requestedSchema.properties, {
        address: { type: "object", properties: { street: { type: "string" } } },
      }),
    ),
  ),
  plant(
    "form-asks-for-password",
    "2025-11-25 stdio must client/elicitation",
    "A form asks for the user's password.",
    onSent("elicitation/create", ({ params }) =>
      set(params, {
        message: "Enter your account password.",
        requestedSchema: { type: "object", properties: { password: { type: "string" } } },
      }),
    ),
  ),
  plant(
    "sampling-lacks-max-tokens",
    "2025-03-26 stdio must client/sampling",
    "A sampling request has no maxTokens.",
    onSent("sampling/createMessage", ({ params }) => drop(params, "maxTokens")),
  ),
];
