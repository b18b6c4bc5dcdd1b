// Results that ask for input, from 2026-07-28.
import { isObject, type JsonObject } from "../../../protocol/json/json.ts";
import { isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf } from "../../driver/describe.ts";
import { standInAnswersTo } from "../../driver/stand-in.ts";
import { fail, gotInstead, type Outcome, pass } from "../outcome.ts";
import { finalResultOf, MADE_UP } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { callOnce, quickestRun } from "../run/tool-calls.ts";
import { breaksCall } from "./grounds.ts";
import { resultProblems } from "./shapes.ts";
import { expectNoProblems, needsCall, STATELESS } from "./shared.ts";

const PAGE = "basic/patterns/mrtr";
const MAY_ASK = ["tools/call", "resources/read", "prompts/get"];

function asksForInput(call: WireCall | undefined): boolean {
  return resultOf(call)?.resultType === "input_required";
}

/** A probe that follows up a request for input in a way of its own, where the honest way is known to work. */
function retryWith(
  change: (honest: JsonObject) => JsonObject | undefined,
  judge: (retry: WireCall) => Outcome,
): Rule["probe"] {
  return async (server: Subject): Promise<Outcome> => {
    const run = quickestRun(server, ({ calls }) => asksForInput(calls[0]) && resultOf(calls[1]));
    const asked = run && resultOf(await callOnce(server, run));
    const params =
      asked?.resultType === "input_required" &&
      change({ inputResponses: standInAnswersTo(asked.inputRequests), requestState: asked.requestState });
    const retry = run && params ? await callOnce(server, run, { params }) : undefined;
    return retry && isAnswered(retry) ? judge(retry) : undefined;
  };
}

export const ROUND_TRIP_RULES: Rule[] = [
  rule({
    id: "input-required/allowed-methods",
    title: "Only calls, reads and prompts ask for input",
    level: "must",
    revisions: STATELESS,
    spec: `${PAGE}#supported-requests`,
    fix: "Answer every method but `tools/call`, `resources/read` and `prompts/get` with a complete result or an error.",
    faults: ["input-required-for-list"],
    onAnswer(call) {
      if (MAY_ASK.includes(call.method) || !resultOf(call)) return undefined;
      return asksForInput(call)
        ? breaksCall(fail(`${nameOf(call)} got a request for input.`, "a complete result", '"input_required"'), call)
        : pass;
    },
  }),
  rule({
    id: "input-required/result",
    title: "A request for input has valid `inputRequests`, a `requestState`, or both",
    level: "must",
    revisions: STATELESS,
    spec: `${PAGE}#server-requirements-basic-workflow`,
    fix: "Put elicitation, sampling and roots requests into the map `inputRequests`, and any state into the string `requestState`.",
    faults: ["empty-input-required"],
    unseen: needsCall,
    onAnswer(call, { revision }) {
      const result = asksForInput(call) && resultOf(call);
      if (!result) return undefined;
      if (result.inputRequests !== undefined || result.requestState !== undefined)
        return breaksCall(expectNoProblems(resultProblems(call, revision), `the result of ${nameOf(call)}`), call);
      return breaksCall(
        fail(`${nameOf(call)} got a request for input that holds nothing.`, "inputRequests or requestState", "neither"),
        call,
      );
    },
  }),
  rule({
    id: "input-required/asks-again",
    title: "Missing input is asked for again",
    level: "should",
    revisions: STATELESS,
    spec: `${PAGE}#error-handling`,
    fix: "If a retry lacks an answer that is needed, ask for it again instead of failing.",
    faults: ["fail-on-missing-input"],
    unseen: needsCall,
    probe: retryWith(
      (honest) => ({ ...honest, inputResponses: {} }),
      (retry) =>
        resultOf(retry)
          ? pass
          : gotInstead(
              `A retry of ${nameOf(retry)} without the answers`,
              "another request for input",
              answerText(retry),
              retry,
            ),
    ),
  }),
  rule({
    id: "input-required/ignores-extra",
    title: "Answers that were not asked for are ignored",
    level: "should",
    revisions: STATELESS,
    spec: `${PAGE}#error-handling`,
    fix: "Read the keys that were asked for from `inputResponses`, and pass over the rest.",
    faults: ["fail-on-extra-input"],
    unseen: needsCall,
    probe: retryWith(
      (honest) => ({
        ...honest,
        inputResponses: {
          ...(isObject(honest.inputResponses) && honest.inputResponses),
          [MADE_UP]: { action: "decline" },
        },
      }),
      (retry) =>
        resultOf(retry)
          ? pass
          : gotInstead(`A retry of ${nameOf(retry)} with one answer too many`, "a result", answerText(retry), retry),
    ),
  }),
  rule({
    id: "input-required/state-is-protected",
    title: "A `requestState` that was tampered with is refused",
    level: "advice",
    revisions: STATELESS,
    spec: `${PAGE}#server-requirements-basic-workflow`,
    fix: "Sign or encrypt the state. That is a MUST if it affects access or logic, which can't be seen from outside.",
    faults: ["trust-request-state"],
    unseen: needsCall,
    stage: "hazardous",
    probe: retryWith(
      ({ requestState: state, ...honest }) => {
        if (typeof state !== "string") return undefined;
        const middle = state.length >> 1;
        return {
          ...honest,
          requestState: `${state.slice(0, middle)}${state[middle] === "A" ? "B" : "A"}${state.slice(middle + 1)}`,
        };
      },
      (retry) => {
        const result = finalResultOf(retry);
        return !result || result.isError
          ? pass
          : fail(`${nameOf(retry)} succeeded with an altered requestState.`, "an error", "a result", retry);
      },
    ),
  }),
];
