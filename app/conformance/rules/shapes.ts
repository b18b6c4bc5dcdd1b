// Each message against its revision's schema.

import { dig } from "../../../protocol/json/json.ts";
import { type Problem, pointerTo } from "../../../protocol/json/problem.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { has, LATEST_HANDSHAKE_REVISION, type Revision, since } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { checkParams, checkResult } from "../../../protocol/schemas/index.ts";
import { resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { nameOf, nameOfMessage } from "../../driver/describe.ts";
import { listKindOf } from "../../driver/lists.ts";
import type { Failure } from "../outcome.ts";
import { breaks, notChecked, type Outcome, pass, worstOf } from "../outcome.ts";
import { finalResultOf, isOrdinary } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { breaksCall, SDK_1 } from "./grounds.ts";
import { aboutListed, expectNoProblems, HANDSHAKE, isInBand, STATELESS, TASKS_EXTENSION } from "./shared.ts";

/** What is wrong here is wrong in every result alike, so each has one rule of its own. */
const COMMON_FIELDS = [
  "/result/resultType",
  "/result/ttlMs",
  "/result/cacheScope",
  pointerTo(["result", "_meta", META.serverInfo]),
];

export function resultProblems(call: WireCall, revision: Revision, method: string = call.method): Problem[] {
  const problems = checkResult(revision, method, resultOf(call), call.params);
  return problems.filter(({ pointer }) => !COMMON_FIELDS.some((field) => pointer.startsWith(field)));
}

/** One failure for each item of a list that is at fault, or else for the whole result. */
function judgeResult(call: WireCall, revision: Revision): Outcome {
  const problems = resultProblems(call, revision);
  if (problems.length === 0) return pass;
  const isList = listKindOf(call.method) !== undefined;
  const placeOf = ({ pointer }: Problem): string => (isList ? pointer.split("/").slice(0, 4).join("/") : "");
  const byPlace = new Map<string, Problem[]>();
  for (const problem of problems) byPlace.set(placeOf(problem), [...(byPlace.get(placeOf(problem)) ?? []), problem]);
  // A client reads every handshake revision by its newest schema.
  const newest = has(revision, "handshake") ? LATEST_HANDSHAKE_REVISION : revision;
  const rejected = new Set(
    resultProblems(call, newest)
      .filter((problem) => !isTolerated(problem, call, revision))
      .map(placeOf),
  );
  return worstOf(
    [...byPlace].map(([place, own]) => {
      const failure = aboutListed(expectNoProblems(own, `the result of ${nameOf(call)}`) as Failure, call, place);
      return rejected.has(place) ? breaksCall(failure, call) : failure;
    }),
  );
}

/** What breaks the schema, and the official clients take all the same. */
function isTolerated({ pointer }: Problem, call: WireCall, revision: Revision): boolean {
  const value = pointer
    .split("/")
    .slice(2)
    .reduce((part: unknown, key) => (Array.isArray(part) ? part[Number(key)] : dig(part, key)), resultOf(call));
  if (pointer === "/result/content") return value === undefined && has(revision, "handshake");
  return call.method === "server/discover" || (pointer.endsWith("/size") && typeof value === "number");
}

type About = Pick<Rule, "id" | "spec" | "faults"> & Partial<Rule>;

function resultRule(methods: string[], about: About): Rule {
  const named = methods.map((method) => `\`${method}\``).join(" and ");
  return rule({
    title: methods.length > 1 ? `The results of ${named} fit the schema` : `The result of ${named} fits the schema`,
    level: "must",
    fix: "Send what the revision's schema asks for at that path. Leave an optional field out rather than setting it to null.",
    onAnswer(call, { revision }): Outcome {
      if (!methods.includes(call.method) || !finalResultOf(call) || !isOrdinary(call)) return undefined;
      return judgeResult(call, revision);
    },
    ...about,
  });
}

function paramsRule(kind: "request" | "notification", about: About): Rule {
  return rule({
    title: `The server's ${kind}s fit the schema`,
    level: "must",
    fix: "Send the params that the revision's schema asks for at that path.",
    yieldsTo: ["jsonrpc/envelope", "jsonrpc/id-only-in-requests"],
    onMessage(message, { revision }): Outcome {
      if (message.kind !== kind || !isInBand(message)) return undefined;
      const problems = checkParams(revision, message.method as string, dig(message.value, "params"));
      const outcome = expectNoProblems(problems, `the ${kind} ${nameOfMessage(message)}`);
      if (kind !== "request" || problems.length === 0) return outcome;
      const isRejected =
        checkParams(LATEST_HANDSHAKE_REVISION, message.method as string, dig(message.value, "params")).length > 0;
      return isRejected ? breaks(outcome, SDK_1) : outcome;
    },
    ...about,
  });
}

export const SHAPE_RULES: Rule[] = [
  resultRule(["initialize"], {
    id: "lifecycle/initialize-result",
    revisions: HANDSHAKE,
    spec: "basic/lifecycle#initialization",
    faults: ["omit-server-version"],
  }),
  resultRule(["server/discover"], {
    id: "discover/result",
    revisions: STATELESS,
    spec: "server/discover#discoverresult",
    faults: ["discover-null-instructions"],
  }),
  resultRule(["tools/list"], {
    id: "tools/list-result",
    spec: "server/tools#listing-tools",
    needs: "tools",
    faults: ["null-description", "null-cursor", "omit-input-schema"],
  }),
  resultRule(["tools/call"], {
    id: "tools/call-result",
    spec: "server/tools#tool-result",
    needs: "tools",
    faults: ["unknown-content-type", "content-as-string"],
    async probe(server): Promise<Outcome> {
      const tools = await server.list("tools");
      const called = new Set(server.toolRuns.filter(({ calls }) => resultOf(calls.at(-1))).map(({ name }) => name));
      const advice = server.options.noCalls
        ? `Calls are turned off by ${optionName("noCalls")}.`
        : `Name others with ${optionName("calls")}, or annotate them with readOnlyHint.`;
      const message = `${called.size} of ${tools.length} tools gave a result.${called.size < tools.length ? ` ${advice}` : ""}`;
      return called.size > 0 || tools.length === 0 ? { status: "pass", message } : notChecked(message);
    },
  }),
  resultRule(["resources/list", "resources/templates/list"], {
    id: "resources/list-result",
    spec: "server/resources#listing-resources",
    needs: "resources",
    faults: ["resource-without-name"],
  }),
  resultRule(["resources/read"], {
    id: "resources/read-result",
    spec: "server/resources#reading-resources",
    needs: "resources",
    faults: ["contents-without-uri"],
  }),
  resultRule(["prompts/list"], {
    id: "prompts/list-result",
    spec: "server/prompts#listing-prompts",
    needs: "prompts",
    faults: ["prompt-arguments-as-object"],
  }),
  resultRule(["prompts/get"], {
    id: "prompts/get-result",
    spec: "server/prompts#getting-a-prompt",
    needs: "prompts",
    faults: ["system-role"],
  }),
  resultRule(["completion/complete"], {
    id: "completion/result",
    spec: "server/utilities/completion#completeresult",
    faults: ["completion-values-as-objects"],
    yieldsTo: ["completion/at-most-100"],
  }),
  resultRule(["tasks/get", "tasks/list", "tasks/cancel"], {
    id: "tasks/result-shape",
    title: "Tasks fit the schema",
    revisions: since("2025-11-25"),
    spec: {
      "2025-11-25": "basic/utilities/tasks#task",
      "2026-07-28": TASKS_EXTENSION,
    },
    faults: ["task-without-creation-time"],
    onAnswer(call, { revision }): Outcome {
      const result = resultOf(call);
      const isCreated =
        call.method === "tools/call" && (result?.resultType === "task" || (call.params?.task && result?.task));
      const isState = result && call.method.startsWith("tasks/") && call.method !== "tasks/result";
      return isCreated || isState
        ? expectNoProblems(resultProblems(call, revision), `the result of ${nameOf(call)}`)
        : undefined;
    },
  }),
  paramsRule("notification", {
    id: "messages/notification-params",
    spec: { "2024-11-05": "basic#schema", "2025-06-18": "schema" },
    faults: ["unknown-log-level"],
  }),
  paramsRule("request", {
    id: "messages/request-params",
    revisions: HANDSHAKE,
    spec: { "2024-11-05": "basic#schema", "2025-06-18": "schema" },
    faults: ["sampling-without-max-tokens"],
  }),
];
