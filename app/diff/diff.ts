import type { Finding } from "../../protocol/findings/finding.ts";
import { canonicalJson, dig, isObject, type JsonObject, listOf, objectAt } from "../../protocol/json/json.ts";
import type { ListKind } from "../../protocol/mcp/messages.ts";
import { LIST_KINDS } from "../../protocol/mcp/messages.ts";
import { eraOf, isRevision, newestOf } from "../../protocol/mcp/revisions.ts";
import { optionName } from "../../protocol/option-names.ts";
import type { Direction } from "./schema-comparison.ts";
import { diffSchemas, type SchemaChange } from "./schema-diff.ts";
import { changedKeys, changeText } from "./schema-keywords.ts";
import { identityOf, type Snapshot } from "./snapshot.ts";

export interface Change extends SchemaChange, Finding {
  kind: "server" | "tool" | "resource" | "template" | "prompt";
  /** The item's name, URI or URI template; empty for the server. */
  name: string;
}

export interface Diff {
  changes: Change[];
  /** The lists that one side knows nothing of. */
  notCompared: ListKind[];
}

type Changes = Generator<SchemaChange>;

const ITEMS = {
  tools: { kind: "tool", compare: toolChanges },
  resources: { kind: "resource", compare: resourceChanges },
  templates: { kind: "template", compare: resourceChanges },
  prompts: { kind: "prompt", compare: promptChanges },
} as const;

/** The capabilities that every revision spells in the same way. */
const LASTING_CAPABILITIES = ["tools", "resources", "prompts"];

/** What a tool promises by each hint. Hosts go by them to run it, or run it again, without asking. */
const PROMISES: Record<string, (hints: JsonObject) => boolean> = {
  readOnlyHint: (hints) => hints.readOnlyHint === true,
  destructiveHint: (hints) => hints.readOnlyHint === true || hints.destructiveHint === false,
  idempotentHint: (hints) => hints.readOnlyHint === true || hints.idempotentHint === true,
  openWorldHint: (hints) => hints.openWorldHint === false,
};

/** The fields that have a comparison of their own. */
const COMPARED = {
  tools: ["inputSchema", "outputSchema", "execution"],
  resources: ["mimeType"],
  templates: ["mimeType"],
  prompts: ["arguments"],
};

/** What changed from `before` to `after`, with the changes that break clients first. */
export function diffSnapshots(before: Snapshot, after: Snapshot, lists: ListKind[] = LIST_KINDS): Diff {
  const changes = [...serverChanges(before, after)].map((change) => about("server", "", change));
  const notCompared = lists.filter((list) => !before[list] || !after[list]);
  for (const list of lists.filter((one) => !notCompared.includes(one))) {
    const [old = new Map(), now = new Map()] = [before, after].map(
      (side) => new Map(side[list]?.map((item) => [identityOf(list, item), item])),
    );
    for (const name of new Set<string>([...old.keys(), ...now.keys()])) {
      for (const change of itemChanges(list, old.get(name), now.get(name), before.revision === after.revision)) {
        changes.push(about(ITEMS[list].kind, name, change));
      }
    }
  }
  return { changes: changes.sort((a, b) => Number(b.breaking) - Number(a.breaking)), notCompared };
}

function about(kind: Change["kind"], name: string, change: SchemaChange): Change {
  const subject = `${kind} ${name}`.trim() + (change.path && `, ${change.path}`);
  return { kind, name, ...change, subject, harm: change.breaking ? "breaks" : "none" };
}

function change(breaking: boolean, message: string, path = ""): SchemaChange {
  return { breaking, path, message };
}

function* itemChanges(
  list: ListKind,
  before: JsonObject | undefined,
  after: JsonObject | undefined,
  sameRevision: boolean,
): Changes {
  if (!before || !after) return yield change(!after, after ? "Added." : "Removed.");
  yield* textChange("The description", before.description, after.description);
  yield* ITEMS[list].compare(before, after, sameRevision);
  yield* valueChanges(before, after, ["description", "annotations", ...COMPARED[list]]);
  const [old, now] = [objectAt(before.annotations), objectAt(after.annotations)];
  // A resource's date is about its contents, not about what the server offers.
  for (const key of changedKeys(old, now).filter((each) => each !== "lastModified")) {
    const promises = list === "tools" && Object.hasOwn(PROMISES, key) ? PROMISES[key] : undefined;
    yield change(promises?.(old) === true && !promises(now), changeText(key, old[key], now[key]));
  }
}

function* textChange(what: string, before: unknown, after: unknown): Changes {
  const texts = { before: String(before ?? ""), after: String(after ?? "") };
  if (texts.before !== texts.after) yield { ...change(false, `${what} changed.`), ...texts };
}

function* valueChanges(before: JsonObject, after: JsonObject, except: string[] = []): Changes {
  for (const key of changedKeys(before, after)) {
    if (!except.includes(key)) yield change(false, changeText(key, before[key], after[key]));
  }
}

/** Never none for schemas that differ: a model reads them as they are written. */
function* schemaChanges(base: string, before: unknown, after: unknown, direction: Direction): Changes {
  if (canonicalJson(before) === canonicalJson(after)) return;
  const changes = diffSchemas(before, after, direction);
  yield* below(
    base,
    changes.length > 0 ? changes : [change(false, "Written differently, but allows the same values.")],
  );
}

function* below(base: string, changes: SchemaChange[]): Changes {
  for (const one of changes)
    yield { ...one, path: /^([[{]|$)/.test(one.path) ? base + one.path : `${base}.${one.path}` };
}

function* toolChanges(before: JsonObject, after: JsonObject, sameRevision: boolean): Changes {
  yield* schemaChanges("input", before.inputSchema, after.inputSchema, "input");
  if (before.outputSchema && after.outputSchema) {
    yield* schemaChanges("output", before.outputSchema, after.outputSchema, "output");
  } else if (before.outputSchema) yield change(true, "The output schema was removed.");
  else if (after.outputSchema) yield change(false, "An output schema was added.");
  const [old, now] = [before, after].map((tool) => dig(tool, "execution", "taskSupport"));
  // Only one revision has this field. There its absence means "forbidden", and elsewhere nothing.
  if (old === now || (now === undefined && !sameRevision)) return;
  const isAlike = (old ?? "forbidden") === (now ?? "forbidden");
  if (!isAlike) yield change(now !== "optional", changeText("taskSupport", old, now));
}

function* resourceChanges(before: JsonObject, after: JsonObject): Changes {
  const [old, now] = [before.mimeType, after.mimeType];
  if (old !== now) yield change(old !== undefined && now !== undefined, changeText("mimeType", old, now));
}

function* promptChanges(before: JsonObject, after: JsonObject): Changes {
  const [old, now] = [before, after].map((prompt) => {
    const all = listOf(prompt.arguments).filter(isObject);
    return {
      properties: Object.fromEntries(all.map(({ name, required: _, ...annotations }) => [name, annotations])),
      required: all.filter(({ required }) => required === true).map(({ name }) => name),
    };
  });
  yield* schemaChanges("arguments", old, now, "input");
}

function* serverChanges(before: Snapshot, after: Snapshot): Changes {
  if (!before.capabilities || !after.capabilities) return;
  yield* revisionChanges(before, after);
  const sameRevision = before.revision === after.revision;
  const [old = [], now = []] = [before.capabilities, after.capabilities].map((capabilities) =>
    capabilityNames(capabilities).filter((name) => sameRevision || LASTING_CAPABILITIES.includes(name)),
  );
  for (const name of old.filter((one) => !now.includes(one))) {
    yield change(!/listChanged$|^experimental/.test(name), `The capability ${name} was removed.`);
  }
  for (const name of now.filter((one) => !old.includes(one))) yield change(false, `The capability ${name} was added.`);
  if (sameRevision && canonicalJson(old.toSorted()) === canonicalJson(now.toSorted())) {
    yield* below("capabilities", [...valueChanges(before.capabilities, after.capabilities)]);
  }
  // The other fields came with later revisions.
  const infoOf = ({ info = {} }: Snapshot): JsonObject =>
    sameRevision ? info : { name: info.name, version: info.version };
  yield* valueChanges(infoOf(before), infoOf(after));
  yield* textChange("The instructions", before.instructions, after.instructions);
}

function isHandshake(version: string): boolean {
  return isRevision(version) && eraOf(version) === "handshake";
}

function* revisionChanges(before: Snapshot, after: Snapshot): Changes {
  // A server lists its revisions only in the stateless era. Otherwise all that is known is the one agreed on.
  if (before.supportedVersions && after.supportedVersions) {
    for (const dropped of before.supportedVersions.filter((one) => !after.supportedVersions?.includes(one))) {
      // Some servers list no revision of the handshake era, and speak them all the same.
      const isKnown = !isHandshake(dropped) || after.supportedVersions.some(isHandshake);
      yield change(isKnown, `Revision ${dropped} is no longer ${isKnown ? "spoken" : "listed by server/discover"}.`);
    }
    for (const added of after.supportedVersions.filter((one) => !before.supportedVersions?.includes(one))) {
      yield change(false, `Revision ${added} is now listed by server/discover.`);
    }
  }
  if (before.revision !== after.revision && isRevision(before.revision) && isRevision(after.revision)) {
    const wentBack = newestOf([before.revision, after.revision]) === before.revision;
    const note = wentBack ? ` Use ${optionName("revision")} to compare both in one.` : "";
    yield change(false, changeText("The revision agreed on", before.revision, after.revision) + note);
  }
}

function capabilityNames(capabilities: JsonObject): string[] {
  const offered = (record: unknown): string[] => Object.keys(objectAt(record)).filter((key) => dig(record, key));
  return offered(capabilities).flatMap((name) => [
    name,
    ...offered(capabilities[name]).map((part) => `${name}.${part}`),
  ]);
}
