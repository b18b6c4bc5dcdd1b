// Uses everything that the server offers, as an ordinary client would. Most rules need no more traffic than this.

import { dig, isObject, type JsonObject, listOf } from "../../../protocol/json/json.ts";
import type { SubscriptionFilter } from "../../../protocol/mcp/messages.ts";
import { LIST_KINDS } from "../../../protocol/mcp/messages.ts";
import { has } from "../../../protocol/mcp/revisions.ts";
import { expandTemplate, variablesOf } from "../../../protocol/mcp/uri-template.ts";
import { resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { textOf } from "../../driver/describe.ts";
import { keysOf, spreadOver } from "../../driver/lists.ts";
import { MADE_UP } from "../reading.ts";
import { varyProgressToken } from "./reruns.ts";
import type { Subject } from "./subject.ts";
import { argumentsFor, borrowAnnotations, callableTools, runTool, SLOW_TOOL_MS, withInput } from "./tool-calls.ts";

/** Of each kind, no more items are tried than this, and for no longer. */
const MAX_ITEMS = 100;
const BUDGET_MS = 15_000;
const MAX_RESOURCE_BYTES = 8 * 1024 * 1024;

export const SURVEY: [name: string, step: (server: Subject) => Promise<unknown>][] = [
  ["lists", readLists],
  ["subscriptions", subscribe],
  ["resources", readResources],
  ["prompts", getPrompts],
  ["tools", callTools],
  ["errors", (server) => server.request(`${MADE_UP}/method`)],
];

async function readLists(server: Subject): Promise<void> {
  await borrowAnnotations(server);
  for (const kind of LIST_KINDS) await server.listing(kind);
}

/** Subscriptions stay open, so that the rules hear whatever the rest of the run sets off. */
async function subscribe(server: Subject): Promise<void> {
  const uris = server.declares("resources.subscribe") ? keysOf("resources", await server.list("resources")) : [];
  if (!has(server.revision, "listen")) {
    if (uris[0] !== undefined) await server.request("resources/subscribe", { uri: uris[0] });
    return;
  }
  const changes = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
  const acknowledged = await openSubscription(server, {
    ...changes,
    ...(uris.length > 0 && { resourceSubscriptions: uris.slice(0, 1) }),
  });
  if (!acknowledged.response && (await server.session()).heard.length > 0)
    await openSubscription(server, { promptsListChanged: true });
}

/** Opens a subscription, and waits for the first sign of it. */
export async function openSubscription(server: Subject, notifications: SubscriptionFilter): Promise<WireCall> {
  const session = await server.session();
  const before = session.heard.length;
  const call = await server.request("subscriptions/listen", { notifications }, { waitMs: 0 });
  const isOver = (): unknown => call.response || call.request.http?.end || session.hasEnded;
  await server.wire.until(() => isOver() || session.heard.length > before, server.wire.silenceMs);
  return call;
}

async function readResources(server: Subject): Promise<void> {
  const read = (uri: string): Promise<void> => fetchItem(server, "resources/read", { uri });
  const small = (await server.list("resources")).filter(
    ({ size }) => typeof size !== "number" || size <= MAX_RESOURCE_BYTES,
  );
  await forSome(keysOf("resources", small), read);
  await forSome(keysOf("templates", await server.list("templates")), async (uri) => {
    await read(expandTemplate(uri, await chooseValues(server, { type: "ref/resource", uri }, variablesOf(uri))));
  });
}

async function getPrompts(server: Subject): Promise<void> {
  await forSome(await server.list("prompts"), async ({ name, arguments: declared }) => {
    if (typeof name !== "string") return;
    const names = listOf(declared)
      .filter(isObject)
      .map((argument) => textOf(argument.name));
    const values = await chooseValues(server, { type: "ref/prompt", name }, names);
    await fetchItem(server, "prompts/get", { name, arguments: values });
  });
}

async function fetchItem(server: Subject, method: string, params: JsonObject): Promise<void> {
  const { heard } = await server.session();
  const before = heard.length;
  const calls = await withInput((input) => server.request(method, { ...params, ...input }));
  if (calls.length > 1 || heard.slice(before).some(({ kind }) => kind === "request"))
    server.questioned.push(calls[0] as WireCall);
}

/** The server's own suggestions are the values most likely to work. */
async function chooseValues(server: Subject, ref: JsonObject, names: string[]): Promise<Record<string, string>> {
  const canComplete = server.declares("completions") || !has(server.revision, "completionsCapability");
  const values: Record<string, string> = {};
  for (const name of names.slice(0, MAX_ITEMS)) {
    const context = has(server.revision, "completionContext") ? { arguments: { ...values } } : undefined;
    const params = { ref, argument: { name, value: "" }, context };
    const offered =
      canComplete && dig(resultOf(await server.request("completion/complete", params)), "completion", "values");
    values[name] = Array.isArray(offered) && typeof offered[0] === "string" ? offered[0] : "1";
  }
  return values;
}

async function callTools(server: Subject): Promise<void> {
  const slow = server.once("slow tools", () => new Set<string>());
  const callables = await callableTools(server);
  const unnamed = callables.filter(({ isNamed, name }) => !isNamed && !slow.has(name));
  await forSome(unnamed, async (callable) => {
    const run = await runTool(server, callable);
    server.toolRuns.push(run);
    if (run.durationMs > SLOW_TOOL_MS) slow.add(run.name);
    // Made-up values for the required arguments alone may not be enough for a tool to do its work.
    const args = argumentsFor(callable.tool, true);
    const hasMore = Object.keys(args).length > Object.keys(callable.args).length;
    if (hasMore && resultOf(run.calls.at(-1))?.isError)
      server.toolRuns.push(await runTool(server, { ...callable, args }));
  });
  for (const callable of callables.filter(({ isNamed }) => isNamed))
    server.toolRuns.push(await runTool(server, callable));
  for (const { name, outcome, isNamed } of server.toolRuns) {
    // An error with every optional argument made up says less than one with none.
    const first = server.toolRuns.find((run) => run.name === name)?.outcome ?? outcome;
    server.tools.called(name, server.revision, isNamed || outcome.outcome === "succeeded" ? outcome : first);
  }
  await varyProgressToken(server);
}

async function forSome<Item>(items: Item[], visit: (item: Item) => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + BUDGET_MS;
  for (const item of spreadOver(items, MAX_ITEMS)) if (performance.now() < deadline) await visit(item);
}
