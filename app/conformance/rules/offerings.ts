// Resources, prompts and completion.
import { dig, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { has, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { codeOf, isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf, textOf } from "../../driver/describe.ts";
import { keysOf } from "../../driver/lists.ts";
import { fail, notApplicable, type Outcome, pass } from "../outcome.ts";
import { answersTo, finalResultOf, isMadeUp, MADE_UP, objectsIn, paramsOf } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { breaksCall } from "./grounds.ts";
import { expectCode, HANDSHAKE } from "./shared.ts";

const MAX_COMPLETIONS = 100;
const NOT_FOUND = /not found|unknown|no such|there is no|does ?n[o']t exist/i;
const BAD_ENVELOPE = ["jsonrpc/envelope"];

function saysNotFound(call: WireCall): boolean {
  return NOT_FOUND.test(textOf(dig(call.response?.value, "error", "message")));
}

function requiredArgumentsOf(prompt: JsonObject | undefined): string[] {
  return objectsIn(prompt?.arguments).flatMap(({ name, required }) =>
    required === true && typeof name === "string" ? [name] : [],
  );
}

function completionOf(name: string): JsonObject {
  return { ref: { type: "ref/prompt", name }, argument: { name: "value", value: "" } };
}

const resourceNotFound = rule({
  id: "resources/not-found",
  title: "A resource that doesn't exist gets the revision's error for that",
  level: { "2024-11-05": "should", "2026-07-28": "must" },
  spec: "server/resources#error-handling",
  fix: "Answer with -32002 up to 2025-11-25 and with -32602 from 2026-07-28, never with empty contents.",
  faults: ["empty-contents-for-missing", "wrong-not-found-code"],
  needs: "resources",
  yieldsTo: BAD_ENVELOPE,
  async probe(server) {
    const templates = keysOf("templates", await server.list("templates"));
    if (templates.some((template) => template.startsWith("{")))
      return notApplicable("One of the server's templates matches any URI.");
    await server.request("resources/read", { uri: `${MADE_UP}://resource/1` });
    return undefined;
  },
  onAnswer: answersTo("resources/read", (call, { revision, catalog }) => {
    const uri = call.params?.uri;
    const isMissing = isMadeUp(uri)
      ? textOf(uri).includes(":")
      : catalog.lacks("resources", uri) && catalog.count("templates") === 0 && saysNotFound(call);
    const code = has(revision, "resourceNotFoundCode") ? ErrorCode.resourceNotFound : ErrorCode.invalidParams;
    return isMissing ? expectCode(call, code, "Reading a resource that doesn't exist") : undefined;
  }),
});

const validatesUris = rule({
  id: "resources/validates-uri",
  title: "What is not a URI can't be read",
  level: "must",
  spec: "server/resources#security-considerations",
  fix: "Check the URI before using it, and answer a malformed one with an error.",
  faults: ["read-any-text-as-uri"],
  needs: "resources",
  stage: "hazardous",
  async probe(server) {
    const call = await server.request("resources/read", { uri: `${MADE_UP} uri` }, { mayIgnore: true });
    if (objectsIn(resultOf(call)?.contents).length === 0) return call.response && pass;
    return fail("Reading a text that is not a URI gave contents.", "an error", "a result with contents", call);
  },
});

const listedAreReadable = rule({
  id: "resources/listed-are-readable",
  title: "A listed resource can be read, and comes under its own URI",
  level: "advice",
  spec: "server/resources#reading-resources",
  fix: "List only resources that `resources/read` finds, and give their contents the URI that was asked for.",
  faults: ["list-missing-resource", "relative-resource-uri"],
  needs: "resources",
  yieldsTo: ["capabilities/honoured", "resources/read-result", "http/accepts-valid-headers", ...BAD_ENVELOPE],
  onAnswer: answersTo("resources/read", (call, { catalog }) => {
    const uri = call.params?.uri;
    if (!catalog.find("resources", uri) || typeof uri !== "string") return undefined;
    const isMissing =
      codeOf(call) === ErrorCode.resourceNotFound || (codeOf(call) === ErrorCode.invalidParams && saysNotFound(call));
    if (isMissing && !uri.startsWith("https:"))
      return breaksCall(
        fail(`${nameOf(call)} got ${answerText(call)}, though it is listed.`, "its contents", answerText(call)),
        call,
      );
    const [only, ...others] = objectsIn(finalResultOf(call)?.contents);
    const bare = (text: string): string => text.toLowerCase().replace(/\/$/, "");
    if (typeof only?.uri !== "string" || others.length > 0 || bare(only.uri).startsWith(bare(uri))) return only && pass;
    return fail(`${nameOf(call)} gave the contents of ${briefly(only.uri)}.`, briefly(uri), briefly(only.uri));
  }),
});

const updatesSubscribed = rule({
  id: "resources/updates-only-subscribed",
  title: "Updates go only to a client that has subscribed",
  level: "should",
  revisions: HANDSHAKE,
  spec: "server/resources#subscriptions",
  fix: "Keep each session's subscriptions, and send `notifications/resources/updated` only for those.",
  faults: ["update-without-subscription"],
  needs: "resources.subscribe",
  yieldsTo: ["capabilities/notifications-declared", "messages/notification-params"],
  onEntry({ messages }, { memory, history, conversation }): Outcome {
    // Each URI has the request that ended its subscription, if one did.
    const subscriptions = memory(() => new Map<string, WireCall | undefined>());
    for (const message of conversation.initialize ? messages : []) {
      const { uri } = paramsOf(message);
      if (typeof uri !== "string") continue;
      if (message.method === "resources/subscribe") subscriptions.set(uri, undefined);
      if (message.method === "resources/unsubscribe" && subscriptions.has(uri)) subscriptions.set(uri, message.call);
      if (message.method !== "notifications/resources/updated") continue;
      const isCurrent = (end: WireCall | undefined): boolean => !end?.response || !history.hasRead(end.response);
      // An update may be about a part of the resource that was subscribed to.
      const isWanted = subscriptions.has(uri)
        ? isCurrent(subscriptions.get(uri))
        : [...subscriptions.keys()].some((parent) => uri.startsWith(parent));
      return isWanted
        ? pass
        : fail(
            `The server sent an update of ${briefly(uri)}, to which the client is not subscribed.`,
            "no update",
            "an update",
          );
    }
    return undefined;
  },
});

const unknownPrompt = rule({
  id: "prompts/unknown-prompt",
  title: "An unknown prompt gets -32602",
  level: "should",
  spec: "server/prompts#error-handling",
  fix: "Answer a name that no prompt has with the error -32602.",
  faults: ["wrong-unknown-prompt-code"],
  needs: "prompts",
  yieldsTo: ["prompts/get-result", ...BAD_ENVELOPE],
  probe: async (server) =>
    void (
      (await server.listing("prompts")).isWhole && (await server.request("prompts/get", { name: `${MADE_UP}-prompt` }))
    ),
  onAnswer: answersTo("prompts/get", (call, { catalog }) => {
    const isUnknown =
      isMadeUp(call.params?.name) || (catalog.lacks("prompts", call.params?.name) && saysNotFound(call));
    return isUnknown
      ? expectCode(call, ErrorCode.invalidParams, "prompts/get for a prompt that doesn't exist")
      : undefined;
  }),
});

const missingArgument = rule({
  id: "prompts/missing-argument",
  title: "A prompt without a required argument gets -32602",
  level: "should",
  spec: "server/prompts#error-handling",
  fix: "Check that each required argument is there, and answer with the error -32602 if not.",
  faults: ["skip-prompt-arguments"],
  needs: "prompts",
  yieldsTo: ["capabilities/honoured", ...BAD_ENVELOPE],
  stage: "hazardous",
  async probe(server) {
    const demanding = (await server.list("prompts")).filter((prompt) => requiredArgumentsOf(prompt).length > 0);
    for (const { name } of demanding.slice(0, 5)) {
      await server.relistIfUnknown("prompts", name);
      await server.request("prompts/get", { name, arguments: {} });
    }
  },
  onAnswer: answersTo("prompts/get", (call, { catalog }) => {
    const missing = requiredArgumentsOf(catalog.find("prompts", call.params?.name)).find(
      (name) => dig(call.params, "arguments", name) === undefined,
    );
    if (missing === undefined || (resultOf(call) && !finalResultOf(call))) return undefined;
    return expectCode(call, ErrorCode.invalidParams, `${nameOf(call)} without the required ${briefly(missing)}`);
  }),
});

const atMost100 = rule({
  id: "completion/at-most-100",
  title: "A completion has at most 100 values",
  level: "must",
  spec: "server/utilities/completion#completion-results",
  fix: "Send the best 100 values, and set `hasMore`.",
  faults: ["too-many-completions"],
  onAnswer: answersTo("completion/complete", (call) => {
    const values = dig(resultOf(call), "completion", "values");
    if (!Array.isArray(values)) return undefined;
    return values.length > MAX_COMPLETIONS
      ? breaksCall(fail(`A completion has ${values.length} values.`, "at most 100", `${values.length}`), call)
      : pass;
  }),
});

const completionErrors = rule({
  id: "completion/invalid-params",
  title: "Completing for an unknown prompt, or without an argument, gets -32602",
  level: "should",
  revisions: revisionsWith("completionsCapability"),
  needs: "completions",
  spec: "server/utilities/completion#error-handling",
  fix: "Check `ref` and `argument`, and answer bad ones with the error -32602.",
  faults: ["complete-unknown-prompt"],

  yieldsTo: BAD_ENVELOPE,
  stage: "hazardous",
  async probe(server) {
    const [name] = keysOf("prompts", await server.list("prompts"));
    const unknown = await server.request("completion/complete", completionOf(`${MADE_UP}-prompt`));
    if (!isAnswered(unknown) || codeOf(unknown) === ErrorCode.methodNotFound) return undefined;
    const outcome = expectCode(unknown, ErrorCode.invalidParams, "completion/complete for a prompt that doesn't exist");
    if (outcome?.status !== "pass" || name === undefined) return outcome;
    const bare = await server.request(
      "completion/complete",
      { ...completionOf(name), argument: undefined },
      { mayIgnore: true },
    );
    return isAnswered(bare)
      ? expectCode(bare, ErrorCode.invalidParams, 'completion/complete without "argument"')
      : pass;
  },
});

const completionUnsupported = rule({
  id: "completion/unsupported-is-32601",
  title: "A server without completions answers them with -32601",
  level: "should",
  revisions: revisionsWith("completionsCapability"),
  spec: "server/utilities/completion#error-handling",
  fix: "Declare `completions`, or answer `completion/complete` with the error -32601.",
  faults: ["empty-undeclared-completions"],
  yieldsTo: ["capabilities/declared", ...BAD_ENVELOPE],
  async probe(server) {
    if (server.declares("completions")) return notApplicable("The server declares completions.");
    if (!(await server.session()).conversation?.serverCapabilities) return undefined;
    const prompts = await server.list("prompts");
    const prompt = prompts.find((each) => objectsIn(each.arguments).length > 0);
    const argument = { name: objectsIn(prompt?.arguments)[0]?.name ?? "value", value: "" };
    const call = await server.request(
      "completion/complete",
      { ...completionOf(textOf(prompt?.name ?? MADE_UP)), argument },
      { mayIgnore: true, waitMs: server.wire.patienceMs },
    );
    // How it answers a method that it lacks is the same for all of them, and has its own rule.
    const isLikeUnknown = resultOf(call)
      ? resultOf(call)?.completion === undefined
      : codeOf(call) !== ErrorCode.methodNotFound;
    return isAnswered(call) && !isLikeUnknown
      ? expectCode(call, ErrorCode.methodNotFound, "completion/complete, which is not declared,")
      : undefined;
  },
});

export const OFFERING_RULES: Rule[] = [
  resourceNotFound,
  validatesUris,
  listedAreReadable,
  updatesSubscribed,
  unknownPrompt,
  missingArgument,
  atMost100,
  completionErrors,
  completionUnsupported,
];
