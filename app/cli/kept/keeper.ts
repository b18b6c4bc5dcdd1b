// The background process that holds one connection, and lends its client to the commands that attach.

import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { JsonObject } from "../../../protocol/json/json.ts";
import type { ListKind } from "../../../protocol/mcp/messages.ts";
import { PRODUCT } from "../../../protocol/product.ts";
import { startTimer } from "../../../protocol/time/timers.ts";
import type { Client } from "../../client/client.ts";
import type { CallOptions } from "../../client/options.ts";
import { perform } from "../../client/perform.ts";
import { writeSavedRequests } from "../../scenarios/edit-saved.ts";
import type { SavedRequest } from "../../scenarios/saved-types.ts";
import { type MadeRequest, toSavedRequest } from "../../scenarios/to-saved.ts";
import { EXIT, exit, onExit, untilStopped } from "../exit.ts";
import { gatherSecrets, runSecrets } from "../secrets.ts";
import { claim, newAddress, release } from "./addresses.ts";
import { type Charge, type ClientCall, type CommandCalls, type KeeperCalls, PASSED_EVENTS } from "./calls.ts";
import { type Kept, keep } from "./keep.ts";
import { KeptLine, packError } from "./line.ts";

type LineToCommand = KeptLine<CommandCalls, KeeperCalls>;

const MAX_SAVED_REQUESTS = 1000;

/** Takes its charge from `open`, and answers once it listens. It ends with `open` unless the server has started. */
export async function runKeeper(): Promise<never> {
  let keeper: Keeper | undefined;
  process.on("disconnect", () => keeper?.hasStarted || exit(EXIT.ok));
  const [charge] = (await once(process, "message")) as [Charge];
  try {
    gatherSecrets({ ...charge.flags });
    for (const secret of charge.secrets) runSecrets.add(secret);
    const address = newAddress();
    const giveUpName = (): void => release(charge.name, address);
    process.on("exit", giveUpName);
    // It listens before it has the name, or it would pass for a stale one.
    const early: Socket[] = [];
    const listener = createServer((socket) => (keeper ? keeper.serve(socket) : early.push(socket)));
    await once(listener.listen(address), "listening");
    claim(charge.name, address);
    const howToRestart = `"mcpscope restart @${charge.name}" starts it again.`;
    keeper = new Keeper(charge, await keep(charge.flags, charge.target, howToRestart, charge.replies));
    onExit(giveUpName);
    for (const socket of early) keeper.serve(socket);
    process.send?.({});
  } catch (error) {
    process.send?.({ error: packError(error) });
  }
  return untilStopped();
}

class Keeper {
  hasStarted = false;
  readonly #charge: Charge;
  readonly #kept: Kept;
  readonly #requests: SavedRequest[] = [];
  #users = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(charge: Charge, kept: Kept) {
    this.#charge = charge;
    this.#kept = kept;
  }

  serve(socket: Socket): void {
    const { connection, options } = this.#kept;
    const line: LineToCommand = new KeptLine(socket, "The command has ended.");
    const untilClosed = (stop: () => void): void => void line.closed.then(stop);
    /** A command that connects twice must not hear everything twice. */
    let isWatching = false;
    let heard: Client | undefined;
    // Listing the connections is no use of them.
    const use = (): void => untilClosed(this.#hold());
    line.handlers = {
      describe: () => ({
        ...this.#charge,
        replies: { ...this.#charge.replies, roots: connection.roots },
        secrets: runSecrets.handOver(),
        version: PRODUCT.version,
        pid: process.pid,
        cwd: process.cwd(),
        env: process.env as Record<string, string>,
        isDown: connection.isDown,
      }),
      watch(withPast) {
        if (isWatching) return;
        isWatching = true;
        use();
        if (withPast) for (const entry of options.log.entriesWithOpenings()) line.tell("entry", entry);
        untilClosed(options.log.subscribe((entry) => line.tell("entry", entry)));
      },
      start: async () => {
        use();
        const started = await connection.start();
        this.hasStarted = true;
        return started;
      },
      async connect(roots) {
        use();
        if (roots) await connection.offerRoots(roots);
        const client = await connection.client();
        for (const name of client === heard ? [] : PASSED_EVENTS) {
          untilClosed(client.on(name, (value?: unknown) => line.tell("event", { name, value })));
        }
        heard = client;
        return client.server;
      },
      client: async (call, signal) => this.#lend(await connection.client(), call, optionsOf(call, line, signal)),
      setLogLevel: async (level) => (await connection.client()).setLogLevel(level),
      news() {
        use();
        return connection.news.take();
      },
      requests: () => {
        const count = this.#requests.length;
        return { text: writeSavedRequests(this.#requests), count, isFull: count === MAX_SAVED_REQUESTS };
      },
      close: () => exit(EXIT.ok),
    };
  }

  /** The connection isn't idle until the returned function is called. */
  #hold(): () => void {
    this.#users++;
    clearTimeout(this.#idleTimer);
    return () => {
      if (--this.#users > 0) return;
      this.#idleTimer = startTimer(this.#charge.idleMs, () => exit(EXIT.ok));
    };
  }

  #lend(client: Client, { method, subject, params, hasReplies }: ClientCall, options: CallOptions): Promise<unknown> {
    if (method === "notify") return client.notify(subject, params);
    if (method === "list") return client.list(subject as ListKind, options);
    if (method === "findTool") return client.findTool(subject, options);
    return this.#kept.connection.inTurn(hasReplies, async () => {
      const { log } = this.#kept.options;
      const outcome =
        method === "run"
          ? await perform(client, subject, params, { ...options, log, judgesOutput: false })
          : await client.request(subject, params, options).then(
              (result: JsonObject) => ({ result, asked: [] }),
              (error: unknown) => ({ error, asked: [] }),
            );
      const sent = options.meta ? { ...params, _meta: options.meta } : params;
      this.#remember({ method: subject, params: sent, task: Boolean(options.task), outcome, asked: outcome.asked });
      if ("error" in outcome) throw outcome.error;
      return outcome.result;
    });
  }

  #remember(made: MadeRequest): void {
    if (this.#requests.length < MAX_SAVED_REQUESTS) this.#requests.push(toSavedRequest(made, runSecrets));
  }
}

function optionsOf(
  { options, turn, wantsProgress }: ClientCall,
  line: LineToCommand,
  signal: AbortSignal,
): CallOptions {
  return {
    ...options,
    signal,
    onProgress: wantsProgress ? (progress) => line.tell("progress", { turn, progress }) : undefined,
    onTask: (task) => line.tell("task", { turn, task }),
    onQuestion: (question) => line.call("question", { turn, question }, signal),
  };
}
