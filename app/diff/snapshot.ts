// What a server offers, saved to compare with later.

import { z } from "zod";
import { recordedCalls, recordedLists, recordedServer } from "../../mock-server/replay/recorded.ts";
import { readDataFile } from "../../protocol/data-file/read.ts";
import { dig, isObject, type JsonObject, stringifyJson } from "../../protocol/json/json.ts";
import { ErrorCode, RpcError } from "../../protocol/mcp/jsonrpc.ts";
import { LIST_KINDS, LISTS, type ListKind } from "../../protocol/mcp/messages.ts";
import type { WireEntry } from "../../protocol/wire/wire-log.ts";
import type { Client } from "../client/index.ts";

const SNAPSHOT_FORMAT = 1;

const object = z.record(z.string(), z.unknown());
/** A list that is left out is unknown, as when a recording never asked for it. An empty one is known to be empty. */
const list = z.array(object).optional();

const snapshotSchema = z.strictObject({
  format: z.literal(SNAPSHOT_FORMAT),
  revision: z.string().optional(),
  supportedVersions: z.array(z.string()).optional(),
  info: object.optional(),
  capabilities: object.optional(),
  instructions: z.string().optional(),
  tools: list,
  resources: list,
  templates: list,
  prompts: list,
});

export type Snapshot = z.output<typeof snapshotSchema>;

export function readSnapshot(source: string | Uint8Array, name?: string): Snapshot {
  return readDataFile(source, snapshotSchema, { kind: "snapshot", name, format: SNAPSHOT_FORMAT });
}

/** The lists are sorted and there is no date, so the file changes only when the server does. */
export function formatSnapshot(snapshot: Snapshot): string {
  const sorted = LIST_KINDS.map((kind) => [
    kind,
    snapshot[kind]?.toSorted((a, b) => (identityOf(kind, a) < identityOf(kind, b) ? -1 : 1)),
  ]);
  return `${stringifyJson({ ...snapshot, ...Object.fromEntries(sorted) }, 2)}\n`;
}

export function identityOf(kind: ListKind, item: JsonObject): string {
  return String(item[LISTS[kind].identity]);
}

export async function takeSnapshot(client: Client): Promise<Snapshot> {
  const snapshot = describe(client.server);
  for (const kind of LIST_KINDS) {
    snapshot[kind] = dig(snapshot.capabilities, LISTS[kind].capability) ? await listAll(client, kind) : [];
  }
  return snapshot;
}

export function snapshotOfRecording(entries: readonly WireEntry[]): Snapshot {
  const calls = recordedCalls(entries);
  const snapshot = { ...describe(recordedServer(calls)), ...recordedLists(calls) };
  for (const kind of LIST_KINDS) {
    const isUndeclared = snapshot.capabilities && !snapshot.capabilities[LISTS[kind].capability];
    const isUnknown = calls.some(
      ({ method, error }) => method === LISTS[kind].method && dig(error, "code") === ErrorCode.methodNotFound,
    );
    if (isUndeclared || isUnknown) snapshot[kind] ??= [];
  }
  return snapshot;
}

/** Keeps what has the right type, so that whatever a server says, its snapshot can be read again. */
function describe(server: Partial<Record<keyof Snapshot, unknown>>): Snapshot {
  const { revision, supportedVersions, info, capabilities, instructions } = server;
  return {
    format: SNAPSHOT_FORMAT,
    ...(typeof revision === "string" && { revision }),
    ...(Array.isArray(supportedVersions) && { supportedVersions: supportedVersions.map(String) }),
    ...(isObject(info) && { info }),
    ...(isObject(capabilities) && { capabilities }),
    ...(typeof instructions === "string" && { instructions }),
  };
}

async function listAll(client: Client, kind: ListKind): Promise<JsonObject[]> {
  try {
    return ((await client.list(kind)).items as unknown[]).filter(isObject);
  } catch (error) {
    // Many servers with resources have no templates, and no method to list them.
    if (error instanceof RpcError && error.code === ErrorCode.methodNotFound) return [];
    throw error;
  }
}
