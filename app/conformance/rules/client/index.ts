import type { Rule } from "../../rule.ts";
import { HTTP_RULES } from "./http.ts";
import { LIFECYCLE_RULES } from "./lifecycle.ts";
import { MESSAGE_RULES } from "./messages.ts";
import { STATELESS_RULES } from "./stateless.ts";

export const CLIENT_RULES: Rule[] = [...MESSAGE_RULES, ...LIFECYCLE_RULES, ...HTTP_RULES, ...STATELESS_RULES];
