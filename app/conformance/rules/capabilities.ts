// What the server declares, against what it does.
import { dig, isObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LISTS, LOG_LEVELS, type LogLevel, META } from "../../../protocol/mcp/messages.ts";
import { has, type Revision } from "../../../protocol/mcp/revisions.ts";
import { codeOf, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf } from "../../driver/describe.ts";
import { listKindOf, pageOf } from "../../driver/lists.ts";
import { breaks, fail, gotInstead, lowered, notChecked, pass } from "../outcome.ts";
import { isMadeUp, isOrdinary, objectsIn } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import { isMetaKey } from "./content.ts";
import { breaksCall, SDK_2 } from "./grounds.ts";
import { isInBand, STATELESS } from "./shared.ts";

const NEGOTIATION = {
  "2024-11-05": "basic/lifecycle#capability-negotiation",
  "2026-07-28": "server/discover#discoverresult",
};

/** Templates are missing on purpose: a server with resources need not have any. */
const CAPABILITY_OF_METHOD = new Map([
  ["tools/list", "tools"],
  ["tools/call", "tools"],
  ["resources/list", "resources"],
  ["resources/read", "resources"],
  ["resources/subscribe", "resources.subscribe"],
  ["resources/unsubscribe", "resources.subscribe"],
  ["prompts/list", "prompts"],
  ["prompts/get", "prompts"],
  ["completion/complete", "completions"],
  ["logging/setLevel", "logging"],
  ["tasks/list", "tasks.list"],
  ["tasks/cancel", "tasks.cancel"],
]);

const CAPABILITY_OF_NOTIFICATION = new Map([
  ["notifications/tools/list_changed", "tools.listChanged"],
  ["notifications/resources/list_changed", "resources.listChanged"],
  ["notifications/prompts/list_changed", "prompts.listChanged"],
  ["notifications/resources/updated", "resources.subscribe"],
]);

function capabilityFor({ method }: WireCall, revision: Revision, declared: unknown): string | undefined {
  if (method === "subscriptions/listen")
    return [...CAPABILITY_OF_NOTIFICATION.values()].find((path) => declares(declared, path));
  const isRemoved = !has(revision, "handshake") && /subscribe$|setLevel$|^tasks\//.test(method);
  return isRemoved ? undefined : CAPABILITY_OF_METHOD.get(method);
}

/** Some servers say "method not found" of a name that they don't know, or of a tool called in the wrong way. */
function isAboutItem({ method, params }: WireCall, { catalog }: Context): boolean {
  if (method === "tools/call") {
    const tool = catalog.find("tools", params?.name);
    return !tool || params?.task !== undefined || dig(tool, "execution", "taskSupport") === "required";
  }
  if (method === "prompts/get") return !catalog.find("prompts", params?.name);
  if (method === "resources/read") return !catalog.find("resources", params?.uri);
  return isMadeUp(dig(params, "ref", "name")) || isMadeUp(params?.taskId);
}

const declared = rule({
  id: "capabilities/declared",
  title: "What the server offers, it declares",
  level: "must",
  spec: "server/tools#capabilities",
  fix: "Add the feature to `capabilities`. Clients don't ask for what is not declared.",
  faults: ["undeclared-tools", "undeclared-completions"],
  async probe(server) {
    for (const { method, capability } of Object.values(LISTS)) {
      if (!server.declares(capability))
        await server.request(method, undefined, { mayIgnore: true, waitMs: server.wire.patienceMs });
    }
  },
  onAnswer(call, { revision, conversation: { serverCapabilities } }) {
    const page = pageOf(call);
    const values =
      call.method === "completion/complete" &&
      has(revision, "completionsCapability") &&
      dig(resultOf(call), "completion", "values");
    const offered = page?.items ?? values;
    if (!serverCapabilities || !Array.isArray(offered) || offered.length === 0) return undefined;
    const capability = page ? LISTS[page.kind].capability : "completions";
    if (dig(serverCapabilities, capability) !== undefined) return pass;
    const failure = fail(
      `The server answers ${call.method}, but doesn't declare ${capability}.`,
      `"${capability}" among the capabilities`,
      "it is missing",
      call.request.conversation.initialize,
    );
    // That client asks for no list that is not declared.
    return page ? breaks(failure, SDK_2) : failure;
  },
});

const honoured = rule({
  id: "capabilities/honoured",
  title: "What the server declares, it offers",
  // Until 2026-07-28 the text only keeps each side from using what the other has not declared.
  level: { "2024-11-05": "advice", "2026-07-28": "must" },
  spec: { "2024-11-05": "basic/lifecycle#operation", "2026-07-28": "server/tools#capabilities" },
  fix: "Implement the method, or take the feature out of `capabilities`.",
  faults: ["declare-missing-prompts", "declare-missing-subscribe"],
  yieldsTo: ["meta/client-info-optional", "jsonrpc/envelope"],
  stage: "hazardous",
  async probe(server) {
    const [{ uri } = {}] = server.declares("resources.subscribe") ? await server.list("resources") : [];
    if (typeof uri === "string" && has(server.revision, "resourceSubscribe")) {
      await server.request("resources/subscribe", { uri });
      await server.request("resources/unsubscribe", { uri });
    }
    for (const kind of ["tools", "resources", "prompts"] as const) {
      const [first] = (await server.listing(kind)).pages;
      if (first?.response?.kind === "error") return notChecked(`${first.method} got ${answerText(first)}.`);
    }
    return undefined;
  },
  onAnswer(call, context) {
    const { serverCapabilities } = context.conversation;
    const capability = capabilityFor(call, context.revision, serverCapabilities);
    if (!capability || !declares(serverCapabilities, capability) || !isOrdinary(call)) return undefined;
    if (call.response.kind === "result") return pass;
    const meta = dig(call.params, "_meta");
    const isPlain = !isObject(meta) || (meta[META.logLevel] === undefined && meta[META.clientInfo] !== undefined);
    // Any other error may be that of something behind the server.
    const isFirstPage =
      codeOf(call) === ErrorCode.invalidParams &&
      call.method.endsWith("/list") &&
      call.params?.cursor === undefined &&
      isPlain &&
      (call.request.http?.response?.status ?? 200) !== 400;
    const isValidLevel =
      call.method === "logging/setLevel" &&
      LOG_LEVELS.includes(call.params?.level as LogLevel) &&
      codeOf(call) === ErrorCode.invalidParams;
    if (!isFirstPage && !isValidLevel && (codeOf(call) !== ErrorCode.methodNotFound || isAboutItem(call, context)))
      return undefined;
    const failure = gotInstead(`The server declares ${capability}, but ${nameOf(call)}`, "a result", answerText(call));
    if (listKindOf(call.method)) return breaksCall(failure, call);
    return lowered(/^(tools|resources|prompts)$/.test(capability) ? breaksCall(failure, call) : failure, "advice");
  },
});

const notificationsDeclared = rule({
  id: "capabilities/notifications-declared",
  title: "Change notifications come only from a server that declares them",
  level: { "2024-11-05": "should", "2025-06-18": "must", "2026-07-28": "advice" },
  spec: NEGOTIATION,
  fix: "Declare `listChanged` or `subscribe` for that feature, or don't send the notification.",
  faults: ["undeclared-list-changed"],
  yieldsTo: ["subscriptions/only-requested"],
  onMessage(message, { conversation: { serverCapabilities, initialize } }) {
    const capability = CAPABILITY_OF_NOTIFICATION.get(message.method ?? "");
    if (!capability || !serverCapabilities || !isInBand(message)) return undefined;
    if (declares(serverCapabilities, capability)) return pass;
    return fail(
      `The server sent ${message.method}, but doesn't declare ${capability}.`,
      `${capability}: true`,
      "it is not declared",
      initialize,
    );
  },
});

const extensionIds = rule({
  id: "capabilities/extension-ids",
  title: "Extensions are named with a prefix",
  level: "must",
  revisions: STATELESS,
  spec: "basic/versioning#extension-negotiation",
  fix: "Name an extension like `com.example/feature`.",
  faults: ["extension-without-prefix"],
  onAnswer(call) {
    const [extensions] = objectsIn([
      call.method === "server/discover" && dig(resultOf(call), "capabilities", "extensions"),
    ]);
    const bad = Object.keys(extensions ?? {}).find((id) => !id.includes("/") || !isMetaKey(id));
    if (bad === undefined) return extensions && pass;
    return fail(`The extension ${briefly(bad)} has no valid prefix and name.`, "prefix/name", briefly(bad));
  },
});

export const CAPABILITY_RULES: Rule[] = [declared, honoured, notificationsDeclared, extensionIds];
