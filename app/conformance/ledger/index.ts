import { BASE_TOPICS } from "./base.ts";
import type { Topic } from "./entry.ts";
import { FEATURE_TOPICS } from "./features.ts";

/** What the five revisions require of servers. Sentences that say one thing, in whichever revision, are one entry. */
export const LEDGER: readonly Topic[] = [...BASE_TOPICS, ...FEATURE_TOPICS];

export function coverage(): { total: number; observable: number; checked: number } {
  const all = LEDGER.flatMap(({ requirements }) => requirements);
  return {
    total: all.length,
    observable: all.filter(({ unobservable }) => !unobservable).length,
    checked: all.filter(({ rules }) => rules).length,
  };
}
