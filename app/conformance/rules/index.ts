import type { Rule } from "../rule.ts";

/** The rule book. Within a stage, probes run in this order. */
export const RULES: readonly Rule[] = [];
