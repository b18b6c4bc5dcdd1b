// The conversation. It goes on when its view is left, and ends with the page.

import type { ModelMessage } from "ai";
import { pickBy } from "../../../../protocol/collections/records.ts";
import type { JsonObject } from "../../../../protocol/json/json.ts";
import { isReadOnly } from "../../../../protocol/mcp/messages.ts";
import type { OfferedTool, ToolSource } from "../../../models/toolbox.ts";
import { type CallEnd, type ModelCall, runTurn, type Turn, type TurnStep } from "../../../models/turn.ts";
import { chosenModel } from "../../connections/model/chosen-model.ts";
import { offers } from "../../connections/servers/lists.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { startRun } from "../../connections/servers/runs.ts";
import { servers } from "../../connections/servers/servers.ts";
import { coalesce } from "../../kit/state/coalesce.ts";
import { createStore } from "../../kit/state/store.ts";

export type ChatSource = ToolSource & { server: OpenServer };
export type ChatCall = ModelCall<ChatSource>;

export interface ChatTurn {
  id: number;
  prompt: string;
  steps: readonly TurnStep<ChatSource>[];
  /** Left out while it goes on. */
  ending?: Turn["ending"] | "stopped" | "failed";
  error?: unknown;
  /** The call that waits for the user. */
  approval?: { call: ChatCall; decide(isAllowed: boolean): void };
  stop(): void;
}

export const turns = createStore<readonly ChatTurn[]>([]);
/** The ids of the servers whose tools the model is not offered. */
export const leftOut = createStore<readonly string[]>([]);
/** Where a call that was sent is among its server's runs. */
export const runKeys = new WeakMap<ChatCall, string>();

let history: ModelMessage[] = [];
let lastId = 0;

export async function sendPrompt(prompt: string): Promise<void> {
  const id = ++lastId;
  const stopped = new AbortController();
  const { signal } = stopped;
  const update = (change: Partial<ChatTurn>): void =>
    turns.update((all) => all.map((turn) => (turn.id === id ? { ...turn, ...change } : turn)));
  turns.update((all) => [...all, { id, prompt, steps: [], stop: () => stopped.abort() }]);

  function approve(call: ChatCall): Promise<boolean> {
    return new Promise<boolean>((decide) => {
      signal.addEventListener("abort", () => decide(false));
      update({ approval: { call, decide } });
    }).finally(() => update({ approval: undefined }));
  }

  async function runTool(
    { tool, source }: OfferedTool<ChatSource>,
    args: JsonObject,
    call: ChatCall,
  ): Promise<CallEnd> {
    if (!isReadOnly(tool) && !(await approve(call))) return { withheld: "The user did not allow this call." };
    const { runs } = source.server;
    const key = `chat/${++lastId}`;
    runKeys.set(call, key);
    signal.addEventListener("abort", () => runs.get()[key]?.cancel());
    const running = startRun(source.server, key, {
      method: "tools/call",
      params: { name: tool.name, arguments: args },
    });
    update({});
    await running;
    return runs.get()[key]?.outcome ?? { error: "The call has no outcome." };
  }

  try {
    const onChange = coalesce((steps: ChatTurn["steps"]) => update({ steps }));
    const options = { model: chosenModel(), history, runTool, signal, onChange };
    const { steps, ending } = await runTurn(prompt, { ...options, sources: await listSources(signal) });
    update({ steps, ending });
  } catch (error) {
    update(signal.aborted ? { ending: "stopped" } : { ending: "failed", error });
  }
}

/** Listed for each prompt, since the server is probably being worked on. */
function listSources(signal: AbortSignal): Promise<ChatSource[]> {
  return Promise.all(
    servers.get().flatMap((server) => {
      const connection = server.connection.get();
      const { client } = connection;
      if (!client || leftOut.get().includes(server.id) || !offers(connection, "tools")) return [];
      const about = { server, name: server.config.get().name, instructions: client.server.instructions };
      return client.listTools({ signal }).then((tools) => ({ ...about, tools }));
    }),
  );
}

export function clearConversation(): void {
  for (const turn of turns.get()) turn.stop();
  for (const { runs } of servers.get()) runs.update((all) => pickBy(all, (_, key) => !key.startsWith("chat/")));
  history = [];
  turns.set([]);
}
