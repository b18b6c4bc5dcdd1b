import { recall } from "../../../protocol/collections/maps.ts";
import { has } from "../../../protocol/mcp/revisions.ts";
import type { Channel } from "../../core/channel.ts";
import type { Connection } from "../../core/connection.ts";
import type { Core } from "../../core/core.ts";
import { randomId } from "../../core/random-id.ts";
import type { Runtime } from "../../core/runtime.ts";
import type { Responder } from "./responder.ts";
import { ReplayBuffer, ReplayPool, ResumableStream, type StreamOwner } from "./resumable-stream.ts";

/** How long an event can be fetched again. */
const REPLAY_MS = 5 * 60_000;
/** GET streams of one session. One more ends the oldest. */
const MAX_GET_STREAMS = 16;

const pools = new WeakMap<Runtime, ReplayPool>();

/** A Streamable HTTP session. As a channel, it takes the messages that belong to no request. */
export class HttpSession implements Channel, StreamOwner {
  readonly id = randomId();
  readonly connection: Connection;
  #buffer: ReplayBuffer | undefined;
  readonly #streams = new Map<number, ResumableStream>();
  /** The streams that GET opened, oldest first. */
  #standalone: ResumableStream[] = [];
  /** POSTs whose answer has not begun. */
  #waiting: Set<Responder> | undefined;
  #streamCount = 0;
  #usedAt = Date.now();

  constructor(core: Core, principal: string | undefined, onClose: (session: HttpSession) => void) {
    this.connection = core.connect("http", principal, {
      channel: this,
      sessionId: this.id,
      close: () => {
        for (const stream of this.#streams.values()) stream.detach();
        this.#buffer?.clear();
        onClose(this);
      },
    });
  }

  get buffer(): ReplayBuffer {
    if (this.#buffer) return this.#buffer;
    const { runtime } = this.connection;
    const pool = recall(pools, runtime, () => new ReplayPool(runtime.settings.limits.maxStreamBacklogBytes));
    this.#buffer = new ReplayBuffer(pool);
    return this.#buffer;
  }

  get canPoll(): boolean {
    const { revision } = this.connection;
    return revision !== undefined && has(revision, "primingEvents");
  }

  touch(): void {
    this.#usedAt = Date.now();
  }

  /** Keeps the session from counting as idle while a client waits on `responder`. */
  hold(responder: Responder): void {
    this.#waiting ??= new Set();
    this.#waiting.add(responder);
  }

  release(responder: Responder): void {
    if (this.#waiting?.delete(responder)) this.touch();
  }

  /** Lets go of old events, and ends the session if it has been idle for too long. */
  sweep(now: number): void {
    this.#buffer?.dropOlderThan(now - REPLAY_MS);
    const responders = [...(this.#waiting ?? []), ...Array.from(this.#streams.values(), (stream) => stream.responder)];
    if (responders.some((responder) => responder && responder.state !== "over")) this.#usedAt = now;
    else if (now - this.#usedAt >= this.connection.runtime.settings.limits.sessionIdleMs) this.connection.close();
  }

  /** With no GET stream open, a message waits for the next one. */
  send(text: string): void {
    const open = this.#standalone.findLast((stream) => stream.responder);
    (open ?? this.#standalone.at(-1) ?? this.#newStandalone()).send(text);
  }

  end(): void {}

  forget(stream: ResumableStream): void {
    this.#streams.delete(stream.number);
  }

  /** Begins the stream that answers a POST. */
  openAnswer(responder: Responder): ResumableStream {
    const stream = this.#newStream();
    stream.attach(responder, 0);
    if (this.canPoll) stream.prime();
    return stream;
  }

  openStandalone(responder: Responder): void {
    const latest = this.#standalone.at(-1);
    const canGoOn = latest && !latest.responder && latest.canResumeAt(latest.written);
    const stream = canGoOn ? latest : this.#newStandalone();
    stream.attach(responder, stream.written);
    if (this.canPoll) stream.prime();
  }

  /** Gives false if the id is not one of ours, or if events after it have been dropped. */
  resume(responder: Responder, lastEventId: string): boolean {
    const [, number, position] = /^(\d+)-(\d+)$/.exec(lastEventId) ?? [];
    const stream = this.#streams.get(Number(number));
    if (!stream?.canResumeAt(Number(position))) return false;
    stream.attach(responder, Number(position));
    return true;
  }

  #newStream(): ResumableStream {
    const stream = new ResumableStream(this, ++this.#streamCount);
    this.#streams.set(stream.number, stream);
    return stream;
  }

  #newStandalone(): ResumableStream {
    if (this.#standalone.length >= MAX_GET_STREAMS) {
      const oldest = this.#standalone.find((stream) => !stream.responder) ?? this.#standalone[0];
      this.#standalone = this.#standalone.filter((stream) => stream !== oldest);
      oldest?.finish();
    }
    const stream = this.#newStream();
    this.#standalone.push(stream);
    return stream;
  }
}
