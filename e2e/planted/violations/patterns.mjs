import { meta, refuse } from "../correct/setup.mjs";
import { before, drop, notification, onSent, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "listen-not-acknowledged",
    "2026-07-28 http must basic/patterns/subscriptions",
    "A listen stream delivers updates without ever being acknowledged.",
    onSent("notifications/subscriptions/acknowledged", () => []),
  ),
  plant(
    "listen-sends-unrequested",
    "2026-07-28 stdio must basic/patterns/subscriptions",
    "Every subscription gets resources/list_changed, asked for or not.",
    onSent("notifications/subscriptions/acknowledged", (message) => [
      message,
      notification("resources/list_changed", { _meta: message.params._meta }),
    ]),
  ),
  plant(
    "update-lacks-subscription-id",
    "2026-07-28 http must basic/patterns/subscriptions",
    "Resource updates on a listen stream lack the subscription id.",
    onSent("notifications/resources/updated", ({ params }) => drop(params, "_meta")),
  ),
  plant(
    "subscription-id-made-up",
    "2026-07-28 stdio must basic/patterns/subscriptions",
    "The subscription id is the server's own, not the id of the request.",
    { send: ({ params }, { request }) => set(params?._meta, { [meta("subscriptionId")]: `sub-${request.id}` }) },
  ),
  plant(
    "listen-outlives-cancel",
    "2026-07-28 stdio must basic/transports/stdio",
    "A cancelled subscription goes on sending updates.",
    { skip: "cancel" },
  ),
  plant(
    "server-cancels-a-call",
    "2026-07-28 stdio must basic/patterns/cancellation",
    "The server sends notifications/cancelled for a tool call.",
    onTool("count", (_, { request, notify }) => notify("notifications/cancelled", { requestId: request.id })),
  ),
  plant(
    "input-required-is-empty",
    "2026-07-28 http must basic/patterns/mrtr",
    "An input_required result has neither inputRequests nor requestState.",
    onTool("ask", (result) => set(result, { inputRequests: undefined, requestState: undefined })),
  ),
  plant(
    "input-request-not-declared",
    "2026-07-28 stdio must basic/patterns/mrtr",
    "An elicitation is requested of a client that didn't declare it.",
    { skip: "elicitation capability" },
  ),
  plant(
    "input-request-of-other-kind",
    "2026-07-28 http must basic/patterns/mrtr",
    "inputRequests holds a ping.",
    onTool("ask", ({ inputRequests }) => set(inputRequests, { alive: { method: "ping" } })),
  ),
  plant(
    "input-required-on-list",
    "2026-07-28 stdio must basic/patterns/mrtr",
    "resources/templates/list first answers input_required.",
    before("resources/templates/list", ({ params }) =>
      params.requestState
        ? undefined
        : { resultType: "input_required", requestState: "again", ttlMs: undefined, cacheScope: undefined },
    ),
  ),
  plant(
    "missing-input-is-an-error",
    "2026-07-28 http should basic/patterns/mrtr",
    "A retry that lacks the requested input gets an error, not a new request for it.",
    before("tools/call", ({ params }) =>
      params.requestState && !params.inputResponses?.colour ? refuse("responses", "Missing input") : undefined,
    ),
  ),
];
