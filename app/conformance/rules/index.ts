import type { Rule } from "../rule.ts";
import { APP_RULES } from "./apps.ts";
import { AUTHORIZATION_RULES } from "./authorization/index.ts";
import { BROWSER_RULES } from "./browser.ts";
import { CACHING_RULES } from "./caching.ts";
import { CAPABILITY_RULES } from "./capabilities.ts";
import { CLIENT_RULES } from "./client/index.ts";
import { CONTENT_RULES } from "./content.ts";
import { CORE_TASK_RULES } from "./core-tasks.ts";
import { ERROR_RULES } from "./errors.ts";
import { FRAMING_RULES } from "./framing.ts";
import { HOST_RESULT_RULES } from "./host-results.ts";
import { HOST_SCHEMA_RULES } from "./host-schemas.ts";
import { HOST_RULES } from "./hosts.ts";
import { HTTP_RULES } from "./http.ts";
import { INPUT_RULES } from "./input.ts";
import { INTEROP_RULES } from "./interop/index.ts";
import { JSON_RPC_RULES } from "./jsonrpc.ts";
import { LIFECYCLE_RULES } from "./lifecycle.ts";
import { LIST_RULES } from "./lists.ts";
import { LIVENESS_RULES } from "./liveness.ts";
import { LOGGING_RULES } from "./logging.ts";
import { MODEL_RULES } from "./models.ts";
import { OFFERING_RULES } from "./offerings.ts";
import { ORIGIN_RULES } from "./origin.ts";
import { PROGRESS_RULES } from "./progress.ts";
import { RESUMPTION_RULES } from "./resumption.ts";
import { ROUND_TRIP_RULES } from "./round-trips.ts";
import { ROUTING_RULES } from "./routing.ts";
import { SESSION_RULES } from "./sessions.ts";
import { SHAPE_RULES } from "./shapes.ts";
import { STATELESS_RULES } from "./stateless.ts";
import { STREAM_RULES } from "./streams.ts";
import { SUBSCRIPTION_RULES } from "./subscriptions.ts";
import { TASK_MESSAGE_RULES } from "./task-messages.ts";
import { TASK_RULES } from "./tasks.ts";
import { TOOL_LISTING_RULES } from "./tool-listings.ts";
import { TOOL_OUTPUT_RULES } from "./tool-output.ts";
import { TOOL_RULES } from "./tools.ts";

/**
 * The rule book. Within a stage, probes run in this order: those that send malformed messages come late, since a
 * server is excused some things after them.
 */
export const RULES: readonly Rule[] = [
  ...LIVENESS_RULES,
  ...LIFECYCLE_RULES,
  ...SHAPE_RULES,
  ...LIST_RULES,
  ...CACHING_RULES,
  ...STATELESS_RULES,
  ...CAPABILITY_RULES,
  ...TOOL_LISTING_RULES,
  ...TOOL_OUTPUT_RULES,
  ...TOOL_RULES,
  ...APP_RULES,
  ...OFFERING_RULES,
  ...CONTENT_RULES,
  ...INPUT_RULES,
  ...ROUND_TRIP_RULES,
  ...SUBSCRIPTION_RULES,
  ...TASK_RULES,
  ...CORE_TASK_RULES,
  ...TASK_MESSAGE_RULES,
  ...ORIGIN_RULES,
  ...HTTP_RULES,
  ...SESSION_RULES,
  ...STREAM_RULES,
  ...RESUMPTION_RULES,
  ...ROUTING_RULES,
  ...INTEROP_RULES,
  ...FRAMING_RULES,
  ...LOGGING_RULES,
  ...PROGRESS_RULES,
  ...JSON_RPC_RULES,
  ...ERROR_RULES,
  ...AUTHORIZATION_RULES,
  ...BROWSER_RULES,
  ...HOST_RULES,
  ...HOST_SCHEMA_RULES,
  ...HOST_RESULT_RULES,
  ...MODEL_RULES,
  ...CLIENT_RULES,
];
