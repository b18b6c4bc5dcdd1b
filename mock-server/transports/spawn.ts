import { LimitError } from "../../protocol/limits.ts";
import { startTimer, type Timer } from "../../protocol/time/timers.ts";
import { deferred } from "../../protocol/time/waiting.ts";
import { LineReader, type ProcessEvents, type ServerProcess, type Spawn } from "../../protocol/transport/stdio.ts";
import type { Channel } from "../core/channel.ts";
import type { Connection } from "../core/connection.ts";
import type { Core } from "../core/core.ts";
import { parseMessage, receive } from "../core/dispatch.ts";
import { invalidRequest } from "../core/errors.ts";
import { coreOf, type Server } from "../server.ts";

/** How long calls may go on once stdin has closed, as after `echo … | server`. */
const LINGER_MS = 1500;

const encoder = new TextEncoder();

/** The stdio transport with no process. Each spawn is one connection to `server`; the command line is ignored. */
export function inMemorySpawn(server: Server): Spawn {
  const core = coreOf(server);
  return (_commandLine, events) => new StdioConnection(core, events);
}

class StdioConnection implements ServerProcess {
  readonly #events: ProcessEvents;
  readonly #core: Core;
  readonly #connection: Connection;
  readonly #exited: Promise<void>;
  #lines: LineReader;
  /** Set while the rest of a line that is too long goes by. */
  #isSkipping = false;
  #unanswered = 0;
  #linger: Timer | undefined;

  readonly #channel: Channel = {
    send: (text) => this.#print(text),
    end: (text) => {
      if (text !== undefined) this.#print(text);
      if (--this.#unanswered === 0 && this.#linger) this.#connection.close();
    },
  };

  constructor(core: Core, events: ProcessEvents) {
    this.#events = events;
    const { promise: closed, resolve: close } = deferred();
    this.#exited = closed.then(() => {
      clearTimeout(this.#linger);
      events.exit({ code: 0, signal: null });
    });
    this.#core = core;
    this.#connection = core.connect("stdio", undefined, { channel: this.#channel, close });
    this.#lines = this.#newLineReader();
    if (core.state === "closed") this.#connection.close();
  }

  write(text: string): void {
    if (this.#connection.isClosed || this.#linger) return;
    // A line at a time, so that one that is too long doesn't take its neighbours with it.
    for (let start = 0; start < text.length; ) {
      const end = text.indexOf("\n", start) + 1 || text.length;
      this.#read(text.slice(start, end));
      start = end;
    }
  }

  closeInput(): void {
    if (this.#connection.isClosed || this.#linger) return;
    this.#read("\n");
    // A subscription never ends by itself, so it is not waited for.
    this.#core.subscriptions.endAll(this.#connection);
    if (this.#unanswered === 0) this.#connection.close();
    else this.#linger = startTimer(LINGER_MS, () => this.#connection.close());
  }

  stop(): Promise<void> {
    this.#connection.close();
    return this.#exited;
  }

  #read(piece: string): void {
    try {
      const [line] = this.#isSkipping ? [] : this.#lines.push(encoder.encode(piece));
      if (line?.trim()) this.#receive(parseMessage(this.#core, line.replace(/^\uFEFF/, "")));
    } catch (thrown) {
      if (!(thrown instanceof LimitError)) throw thrown;
      this.#lines = this.#newLineReader();
      this.#isSkipping = true;
      this.#receive(invalidRequest(thrown.message));
    }
    if (piece.endsWith("\n")) this.#isSkipping = false;
  }

  #receive(value: unknown): void {
    if (this.#connection.isClosed) return;
    this.#unanswered++;
    receive(this.#core, this.#connection, value, this.#channel);
  }

  #print(text: string): void {
    if (this.#connection.isClosed) return;
    const bytes = encoder.encode(`${text}\n`);
    // A real process never answers before `write` has returned.
    queueMicrotask(() => this.#events.stdout(bytes));
  }

  #newLineReader(): LineReader {
    return new LineReader(this.#core.settings.limits.maxBodyBytes, "maxBodyBytes");
  }
}
