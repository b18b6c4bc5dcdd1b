// An ordinary client's connection to the server under test: opened again when it is lost, and listened to between answers.
import type { JsonObject } from "../../protocol/json/json.ts";
import { sleep } from "../../protocol/time/timers.ts";
import { WireLog } from "../../protocol/wire/wire-log.ts";
import { Client } from "../client/client.ts";
import { isStrayOutput } from "../client/diagnosis/stray-output.ts";
import { ConnectionError } from "../client/errors.ts";
import { type Connectable, wayTo } from "../client/in-process.ts";
import type { ClientOptions } from "../client/options.ts";
import { type Performed, perform } from "../client/perform.ts";

const STDERR_LINES = 20;
const PING_MS = 1000;

export class ServerLine {
  readonly log: WireLog;
  readonly isProcess: boolean;
  /** Counts the connections. What was written during an earlier one may be gone. */
  epoch = 0;
  client!: Client;
  /** Why the connection ended, if nobody ended it. */
  loss: Error | undefined;
  readonly #target: Connectable;
  readonly #options: ClientOptions;
  readonly #stopListening: () => void;
  #stderr: string[] = [];
  #revision: ClientOptions["revision"];
  #stray: string | undefined;

  constructor(target: string | Connectable, options: ClientOptions) {
    this.#target = typeof target === "string" ? { url: target } : target;
    this.#options = options;
    this.isProcess = "command" in wayTo(target).target;
    this.log = options.log ?? new WireLog({ maxLogEntries: 0 });
    this.#stopListening = this.log.subscribe((entry) => {
      if (entry.kind !== "stdio") return;
      if (entry.stream === "stderr") this.#stderr = [...this.#stderr.slice(1 - STDERR_LINES), entry.text.slice(0, 400)];
      // Nearly every line is a message, and is not worth parsing twice.
      else if (!/^\{"(jsonrpc|result)"/.test(entry.text) && isStrayOutput(entry))
        this.#stray ??= entry.text.slice(0, 400);
    });
  }

  /** Over stdio it is a new process. */
  async open(timeoutMs?: number): Promise<void> {
    const revision = this.#revision ?? this.#options.revision;
    await this.client?.close();
    const client = new Client(this.#target, { ...this.#options, revision, timeoutMs, log: this.log });
    this.client = client;
    await client.connect();
    this.#revision = client.server.revision;
    this.loss = undefined;
    this.epoch++;
    client.on("close", (reason) => {
      if (client === this.client) this.loss = reason;
    });
  }

  call(name: string, args: JsonObject, waitMs: number, onProgress: () => void): Promise<Performed> {
    const options = {
      signal: this.#options.signal,
      timeoutMs: waitMs,
      maxTimeoutMs: waitMs,
      onProgress,
      onTask: onProgress,
    };
    return perform(this.client, "tools/call", { name, arguments: args }, options);
  }

  /** An error is an answer too. */
  async isAnswering(): Promise<boolean> {
    return this.client.ping({ timeoutMs: PING_MS }).then(
      () => true,
      (error: unknown) => !(error instanceof ConnectionError),
    );
  }

  /** Waits, but no longer than the server lives. */
  async linger(ms: number): Promise<void> {
    for (const until = performance.now() + ms; !this.loss && performance.now() < until; ) {
      await sleep(Math.min(20, ms), this.#options.signal);
    }
  }

  /** What the server has printed since this was last asked. */
  takeOutput(): { stderr: string; stray?: string } {
    const output = { stderr: this.#stderr.join("\n"), stray: this.#stray };
    [this.#stderr, this.#stray] = [[], undefined];
    return output;
  }

  async close(): Promise<void> {
    await this.client?.close();
    this.#stopListening();
  }
}
