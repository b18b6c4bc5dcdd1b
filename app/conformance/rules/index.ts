import type { Rule } from "../rule.ts";
import { AUTHORIZATION_RULES } from "./authorization/index.ts";
import { CLIENT_RULES } from "./client/index.ts";
import { HOST_RULES } from "./hosts.ts";

/** The rule book. Within a stage, probes run in this order. */
export const RULES: readonly Rule[] = [...AUTHORIZATION_RULES, ...HOST_RULES, ...CLIENT_RULES];
