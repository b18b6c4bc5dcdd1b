import type { Cause, Ground, Harm } from "../../protocol/findings/finding.ts";
import type { HttpExchange, WireCall, WireMessage } from "../../protocol/wire/traffic.ts";
import type { WireEntry } from "../../protocol/wire/wire-log.ts";

export type Level = "must" | "should" | "advice";

/** Anything that stands for wire entries. */
export type Evidence = WireEntry | WireMessage | WireCall | HttpExchange | undefined;

export interface Failure {
  status: "fail";
  /** One or two whole sentences: what happened, and where. */
  message: string;
  expected: string;
  actual: string;
  /** Besides the call or exchange that the hook was shown. */
  evidence: Evidence[];
  /** By default, "none". Set by `exposes` and `breaks`. */
  harm?: Harm;
  ground?: Ground;
  /** Set by `lowered`. It never raises the rule's own level. */
  level?: Level;
  /** Set by `about`. By default, the tool, prompt or resource that the request in the first evidence names. */
  subject?: string;
  /** By default, "server". */
  cause?: Cause;
  /** In place of the rule's own. */
  fix?: string;
  /** Further failures in the same traffic, each a finding of its own. Set by `worstOf`. */
  more?: Failure[];
}

/** What a rule makes of some traffic. `undefined` means that it has nothing to say. */
export type Outcome =
  | { status: "pass"; message?: string }
  | Failure
  | { status: "not-applicable" | "not-checked"; message: string }
  | undefined;

export const pass: Outcome = { status: "pass" };

export function fail(message: string, expected: string, actual: string, ...evidence: Evidence[]): Failure {
  return { status: "fail", message, expected, actual, evidence };
}

/** A failure whose message is "`request` got `actual`." */
export function gotInstead(request: string, expected: string, actual: string, ...evidence: Evidence[]): Failure {
  return fail(`${request} got ${actual}.`, expected, actual, ...evidence);
}

/** The failure lays the server, or one user's data, open to others. Any other outcome passes through, here and below. */
export function exposes<Given extends Outcome>(outcome: Given): Given {
  return amended(outcome, { harm: "exposes" });
}

/** The failure makes a real client fail. Never so for the answer to traffic that no conforming client would send. */
export function breaks<Given extends Outcome>(outcome: Given, ground: Ground): Given {
  return amended(outcome, { harm: "breaks", ground });
}

/** The text binds less firmly in this case than in the rule's others, or the failure rests on a guess. */
export function lowered<Given extends Outcome>(outcome: Given, level: Exclude<Level, "must">): Given {
  return amended(outcome, { level });
}

/** Names the tool, prompt or resource that the failure is about, so that a baseline can accept it alone. */
export function about<Given extends Outcome>(
  outcome: Given,
  kind: "tool" | "prompt" | "resource",
  name: string,
): Given {
  return amended(outcome, { subject: `${kind} ${name}` });
}

function amended<Given extends Outcome>(outcome: Given, facts: Partial<Failure>): Given {
  if (outcome?.status !== "fail") return outcome;
  return { ...outcome, ...facts, more: outcome.more?.map((failure) => amended(failure, facts)) };
}

/** The server doesn't offer what the rule is about. */
export function notApplicable(message: string): Outcome {
  return { status: "not-applicable", message };
}

/** The rule applies, but there is no verdict. The message says why, and what would unlock it. */
export function notChecked(message: string): Outcome {
  return { status: "not-checked", message };
}

/** The failures among several outcomes, or else a pass if there is one. */
export function worstOf(outcomes: Iterable<Outcome>): Outcome {
  const failures: Failure[] = [];
  let best: Outcome;
  for (const outcome of outcomes) {
    if (outcome?.status === "fail") for (const failure of failuresIn(outcome)) failures.push(failure);
    else if (outcome && best?.status !== "pass") best = outcome;
  }
  const [first, ...more] = failures;
  return first ? { ...first, more } : best;
}

export function failuresIn({ more = [], ...first }: Failure): Failure[] {
  return [first, ...more];
}
