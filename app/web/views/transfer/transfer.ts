// Exporting and importing what the page remembers.
import { pickBy } from "../../../../protocol/collections/records.ts";
import { stringifyJson } from "../../../../protocol/json/json.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { formatCount } from "../../../../protocol/text/format.ts";
import { targetOf } from "../../connections/servers/config.ts";
import { trimHistory } from "../../connections/servers/runs.ts";
import { readSavedServer, type SavedServer } from "../../connections/servers/saved-server.ts";
import { withoutServerSecrets } from "../../connections/servers/secrets.ts";
import {
  partsOf,
  pastKey,
  relocated,
  requestsOf,
  savedServer,
  serverIds,
  serverKey,
} from "../../connections/servers/server-records.ts";
import { addServer, knownServers, lacksSecretsOf, likenessOf } from "../../connections/servers/servers.ts";
import type { Records } from "../../workspace/migrations.ts";
import { savedRecord, savedText } from "../../workspace/read.ts";
import { undoable } from "../../workspace/undo.ts";
import { recordAt, recordsUnder, writeRecords } from "../../workspace/workspace.ts";
import { formatWorkspace, readWorkspace } from "./file.ts";

/** Among a file's values: the text of each server's saved requests, by its id in the file. */
const REQUESTS = "saved-requests";

export function exportWorkspace(includeSecrets: boolean): string {
  const ids = serverIds().sort();
  const servers = ids.map((id) => [id, includeSecrets ? savedServer(id) : withoutServerSecrets(savedServer(id))]);
  const requests = ids.map((id) => [id, requestsOf(id)]).filter(([, text]) => text !== "");
  const values = { ...viewValues(recordsUnder("")), [REQUESTS]: Object.fromEntries(requests) };
  return formatWorkspace({ servers: Object.fromEntries(servers), values });
}

/** Connects to nothing, and gives a known server no new setting but its secrets. Returns a sentence on what it did. */
export function importWorkspace(source: Uint8Array, name: string, mayReplace: (what: string[]) => boolean): string {
  const file = readWorkspace(source, name);
  const requests = new Map(Object.entries(savedRecord(file.values[REQUESTS], savedText)));
  const imported = new Map(
    Object.entries(file.servers).map(([id, saved]) => [id, readImported(saved, `${name}, server "${id}"`)]),
  );
  const known = pairWithKnown(imported);
  const values = Object.entries(viewValues(file.values)).map(([key, value]) => ({
    key,
    value,
    what: key.replaceAll("-", " "),
  }));
  for (const [idInFile, id] of known) {
    const what = `saved requests of ${knownServers.get().get(id)?.name}`;
    if (requests.get(idInFile)) values.push({ key: serverKey(id, "requests"), value: requests.get(idInFile), what });
  }
  const conflicts = values.filter(
    ({ key, value }) => recordAt(key) && stringifyJson(recordAt(key)) !== stringifyJson(value),
  );
  const replaces = conflicts.length === 0 || mayReplace(conflicts.map(({ what }) => what));
  const taken = values.filter((value) => replaces || !conflicts.includes(value));

  undoable(`Imported ${name}`, () => {
    for (const [idInFile, server] of imported) {
      const id = known.get(idInFile);
      if (id === undefined) writeRecords({ requests: requests.get(idInFile) }, serverKey(addServer(server, idInFile)));
      else mergeInto(id, server);
    }
    writeRecords(Object.fromEntries(taken.map(({ key, value }) => [key, value])));
  });
  const merged = known.size > 0 ? ` and added to ${formatCount(known.size, "known server")}` : "";
  return `Imported ${formatCount(imported.size - known.size, "new server")}${merged}. None was started.`;
}

function readImported(saved: unknown, where: string): SavedServer {
  const server = relocated(readSavedServer(saved));
  try {
    targetOf(server.config);
  } catch (error) {
    throw new Error(`${where}: ${errorText(error)}`);
  }
  return server;
}

/** The known server for each id of the file that has one. Servers that differ only by a secret stay apart. */
function pairWithKnown(imported: Map<string, SavedServer>): Map<string, string> {
  const candidates = [...imported].flatMap(([idInFile, { config }]) =>
    [...knownServers.get()].flatMap(([id, known]) => {
      const likeness = likenessOf(config, known);
      const rank = likeness * 4 + Number(id === idInFile) * 2 + Number(known.name === config.name);
      return likeness > 0 ? [{ idInFile, id, rank }] : [];
    }),
  );
  const pairs = new Map<string, string>();
  for (const { idInFile, id } of candidates.sort((a, b) => b.rank - a.rank)) {
    if (!pairs.has(idInFile) && ![...pairs.values()].includes(id)) pairs.set(idInFile, id);
  }
  return pairs;
}

function mergeInto(id: string, added: SavedServer): void {
  const known = savedServer(id);
  const { name, named, literal, inputs, keepSecrets } = known.config;
  const config = {
    ...(lacksSecretsOf(known.config, added.config) ? added.config : known.config),
    ...{ name, named, literal, inputs, keepSecrets: keepSecrets || added.config.keepSecrets },
    answers: { ...known.config.answers, ...added.config.answers },
  };
  const history = new Map([...added.history, ...known.history].map((past) => [pastKey(past), past]));
  const roots = new Map([...known.replies.roots, ...added.replies.roots].map((root) => [root.uri, root]));
  const replies = {
    ...known.replies,
    sampling: added.replies.sampling ?? known.replies.sampling,
    elicitation: { ...known.replies.elicitation, ...added.replies.elicitation },
    roots: [...roots.values()],
  };
  const dropped = Object.keys(partsOf({ history: known.history })).map((part) => [part, undefined]);
  const kept = trimHistory([...history.values()].sort((a, b) => b.at - a.at));
  writeRecords(
    { ...Object.fromEntries(dropped), ...partsOf({ config, replies, drafts: added.drafts, history: kept }) },
    serverKey(id),
  );
}

/** What the views keep, such as the mock file and the theme. Servers and Undo have a slash in their keys. */
function viewValues(records: Records): Records {
  return pickBy(records, (_, key) => !key.includes("/") && key !== REQUESTS);
}
