// The three transports, as a checker needs them: any text goes out as it is, and what comes back is read from the log.

import { isAnswer } from "../../protocol/mcp/jsonrpc.ts";
import type { Revision } from "../../protocol/mcp/revisions.ts";
import { isSuccess, isWebUrl, SSE_TYPE, sessionIdIn } from "../../protocol/transport/http.ts";
import type { CommandLine, ServerProcess, Spawn } from "../../protocol/transport/stdio.ts";
import { recordSpawn } from "../../protocol/wire/recorder.ts";
import type { Conversation, HttpExchange, WireMessage } from "../../protocol/wire/traffic.ts";
import type { EntryOf } from "../../protocol/wire/wire-log.ts";
import type { HttpPort, HttpProbe } from "./http-port.ts";
import type { Wire } from "./wire.ts";

export interface Sent {
  /** As the log reads what was sent. */
  messages: WireMessage[];
  http?: HttpExchange;
}

export interface Delivery extends Pick<HttpProbe, "expectsRefusal" | "isRoutine"> {
  headers: Record<string, string>;
  /** How long HTTP may take to begin its response. With 0, nothing is waited for. */
  waitMs: number;
}

export interface Link {
  /** Set where the transport itself is the conversation. */
  readonly conversation?: Conversation;
  readonly isStarting?: boolean;
  send(text: string, delivery: Delivery): Promise<Sent>;
  close(): Promise<void>;
}

/** Streamable HTTP, and the sending half of HTTP+SSE. */
export class PostLink implements Link {
  readonly #port: HttpPort;
  readonly #url: string | undefined;
  readonly #stream: HttpExchange | undefined;

  constructor(port: HttpPort, legacy?: { url: string; stream: HttpExchange }) {
    this.#port = port;
    this.#url = legacy?.url;
    this.#stream = legacy?.stream;
  }

  get conversation(): Conversation | undefined {
    return this.#stream?.conversation;
  }

  async send(body: string, { waitMs, ...delivery }: Delivery): Promise<Sent> {
    const probe = { method: "POST", url: this.#url, body, ...delivery };
    const http = await (waitMs === 0 ? this.#port.start(probe) : this.#port.send(probe, waitMs));
    return { messages: http.sent, http };
  }

  async close(): Promise<void> {
    this.#port.abort(this.#stream);
  }
}

/** Opens an HTTP+SSE stream. There is a link only if it named an address to post to. */
export async function openSse(
  port: HttpPort,
  wire: Wire,
  waitMs: number,
): Promise<{ stream: HttpExchange; link?: Link }> {
  const stream = await port.send({ method: "GET", headers: { Accept: SSE_TYPE } }, waitMs);
  const endpoint = (): string | undefined => stream.frames.find(({ event }) => event === "endpoint")?.data;
  if (isSuccess(stream.response?.status ?? 0)) {
    await wire.until(() => stream.end || stream.frames.some(({ data }) => data !== undefined), waitMs);
    await wire.until(() => stream.end || endpoint(), wire.patienceMs);
  }
  const [named, base] = [endpoint(), stream.request.url];
  const url = named && URL.canParse(named, base) ? new URL(named, base).href : "";
  if (isWebUrl(url)) return { stream, link: new PostLink(port, { url, stream }) };
  port.abort(stream);
  return { stream };
}

/** An exit that nobody asked for. */
export interface Crash {
  revision: Revision;
  exit: EntryOf<"process-exit">;
  /** The client's last requests and notifications. */
  sent: WireMessage[];
  stderr: string[];
}

const REMEMBERED_MESSAGES = 200;

export class ProcessLink implements Link {
  readonly conversation: Conversation;
  readonly process: ServerProcess;
  /** The last lines of stderr. */
  stderr: string[] = [];
  /** Until its first message, a process may still be loading. */
  isStarting = true;
  /** It had not ended of its own accord when it was closed. */
  wasStopped = false;
  readonly #wire: Wire;
  #isMidLine = false;

  constructor(commandLine: CommandLine, spawn: Spawn, wire: Wire, onCrash: (crash: Omit<Crash, "revision">) => void) {
    const sent: WireMessage[] = [];
    let wasTold = false;
    let conversation: Conversation | undefined;
    const stopListening = wire.listen((step) => {
      conversation ??= step.conversation;
      if (step.conversation !== conversation) return;
      const { entry } = step;
      if (entry.kind === "stdio" && entry.stream === "stderr") this.stderr = [...this.stderr.slice(-19), entry.text];
      for (const message of step.messages) {
        if (message.from === "server" && message.kind !== "invalid") this.#noteStart(message);
        const isReply = isAnswer(message.kind);
        if (message.from === "client" && !isReply && sent.at(-1)?.entry !== entry) sent.push(message);
      }
      if (sent.length > REMEMBERED_MESSAGES) sent.shift();
      wasTold ||= entry.kind === "stdin-close";
      if (entry.kind !== "process-exit") return;
      stopListening();
      const wasEnded = wasTold || entry.signal === "SIGTERM" || entry.signal === "SIGINT";
      if (!wasEnded && entry.error === undefined) onCrash({ exit: entry, sent, stderr: this.stderr });
    });
    const unread = { stdout() {}, stderr() {}, exit() {} };
    this.process = recordSpawn(spawn, wire.log, wire.options.limits?.maxMessageBytes)(commandLine, unread);
    this.conversation = conversation as Conversation;
    this.#wire = wire;
  }

  async send(text: string): Promise<Sent> {
    // A reply to the server's own request must not land inside a line that a probe writes in pieces.
    if (this.#isMidLine) await this.#wire.until(() => !this.#isMidLine, this.#wire.timeoutMs);
    return { messages: this.write(`${text}\n`) };
  }

  /** Writes text that need not end a line. Gives the messages that it completes. */
  write(text: string): WireMessage[] {
    const messages: WireMessage[] = [];
    const stopListening = this.#wire.listen((step) => {
      messages.push(...step.messages.filter(({ from }) => from === "client"));
    });
    this.#isMidLine = !text.endsWith("\n");
    this.process.write(text);
    stopListening();
    return messages;
  }

  close(): Promise<void> {
    this.wasStopped ||= !this.conversation.ended;
    return this.process.stop();
  }

  #noteStart({ entry, conversation }: WireMessage): void {
    const tookMs = entry.at - (conversation.processStart?.at ?? entry.at);
    if (this.isStarting) this.#wire.startMs = Math.max(this.#wire.startMs, tookMs);
    this.isStarting = false;
  }
}

export function sessionIdOf(exchange: HttpExchange | undefined): string | undefined {
  return sessionIdIn(exchange?.response?.headers ?? []);
}
