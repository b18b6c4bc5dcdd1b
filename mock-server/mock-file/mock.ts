import { canonicalJson, dig } from "../../protocol/json/json.ts";
import { LIST_KINDS, LISTS } from "../../protocol/mcp/messages.ts";
import { faultSwitch } from "../faults/choice.ts";
import { declareOffer } from "../faults/offer.ts";
import { Switchboard } from "../faults/switchboard.ts";
import { serveRead } from "../features/resources.ts";
import type { ServerOptions } from "../options.ts";
import { RequestIndex } from "../replay/request-index.ts";
import { coreOf, createServer, type Server } from "../server.ts";
import { addItem } from "./items.ts";
import { offerOfMock } from "./offer.ts";
import { MAX_DELAY_MS } from "./response-schema.ts";
import type { MockFile } from "./schema.ts";

export interface Mock {
  server: Server;
  /** Holds the file's faults. Those of a transport need the server's handler or spawn to be wrapped by it. */
  faults: Switchboard;
  /** Serves `file` from now on, tells clients of the lists that changed, and starts those lists' sequences again. */
  update(file: MockFile): void;
  /** The keys of `file` whose values only a new server can take. */
  fixedKeys(file: MockFile): string[];
}

const FIXED_AT_START = ["name", "version", "title", "revisions"] as const;

export function createMock(first: MockFile, options: ServerOptions = {}): Mock {
  const { name, version, title } = first;
  const server = createServer(
    { name, version, ...(title !== undefined && { title }) },
    // A mock that is told to be slow must not time itself out.
    { requestTimeoutMs: MAX_DELAY_MS, ...options, revisions: options.revisions ?? first.revisions },
  );
  // A save may add the first prompt or resource, and a client learns of capabilities only once.
  server.capabilities({
    tools: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    prompts: { listChanged: true },
  });
  const faults = new Switchboard(server);
  const setFaults = faultSwitch(faults);
  let current: MockFile = { ...first, tools: [], resources: [], templates: [], prompts: [] };
  // A resource that is listed with a mask in its URI is also found under the URI that has the secret.
  let uris = new RequestIndex<string>([]);
  coreOf(server).methods.set("resources/read", {
    offer: "resources",
    run: (params, call, core) => serveRead({ ...params, uri: uris.find(params.uri) ?? params.uri }, call, core),
  });

  function update(file: MockFile): void {
    server.instructions(file.instructions);
    for (const kind of LIST_KINDS) {
      if (canonicalJson(file[kind]) === canonicalJson(current[kind])) continue;
      for (const item of current[kind]) server.remove(kind, String(dig(item, LISTS[kind].identity)));
      for (const item of file[kind]) addItem(server, kind, item);
    }
    const earlier = new Map(current.resources.map((resource) => [resource.uri, canonicalJson(resource)]));
    for (const resource of file.resources) {
      const before = earlier.get(resource.uri);
      if (before !== undefined && before !== canonicalJson(resource)) server.notifyResourceUpdated(resource.uri);
    }
    uris = new RequestIndex(file.resources.map(({ uri }) => [uri, uri]));
    setFaults(file.faults);
    current = file;
  }

  update(first);
  declareOffer(server, () => offerOfMock(current));
  const fixedKeys = (file: MockFile): string[] =>
    FIXED_AT_START.filter((key) => canonicalJson(file[key]) !== canonicalJson(first[key]));
  return { server, faults, update, fixedKeys };
}
