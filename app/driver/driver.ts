import { dig, type JsonObject } from "../../protocol/json/json.ts";
import { declares } from "../../protocol/mcp/declares.ts";
import { LISTS, type ListKind, type ServerCapabilities } from "../../protocol/mcp/messages.ts";
import { has, type Revision, type TransportKind } from "../../protocol/mcp/revisions.ts";
import { isSuccess, mediaTypeOf, SSE_TYPE } from "../../protocol/transport/http.ts";
import { isAnswered, isSessionGone, isTurnedAway } from "../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall, WireMessage } from "../../protocol/wire/traffic.ts";
import { type Connector, type OpenOptions, wasAccepted } from "./connector.ts";
import { nameOf, statusLine } from "./describe.ts";
import { Unchecked } from "./errors.ts";
import type { HttpProbe } from "./http-port.ts";
import { listKindOf, type PagedListing, readPagedList } from "./lists.ts";
import type { Session, SessionRequestOptions } from "./session.ts";
import type { ClientOffer } from "./stand-in.ts";
import type { Watchdog } from "./watchdog.ts";
import type { Wire } from "./wire.ts";

/** What a run carries from one revision to the next. */
export interface DriverRun {
  connector: Connector;
  watchdog: Watchdog;
  /** The revisions that the server has spoken so far, newest handshake first. */
  spoken: Revision[];
}

export interface ProbeRequestOptions extends SessionRequestOptions {
  /** A request that has reported progress by then is at work, and is not waited out. */
  workingMs?: number;
  /** Silence, or a refusal outside JSON-RPC, is no fault here. */
  mayIgnore?: boolean;
}

const MAX_REOPENINGS = 12;

/** Keeps a session open with a server in one revision, and looks into whatever goes unanswered. */
export class Driver {
  readonly revision: Revision;
  readonly run: DriverRun;
  readonly wire: Wire;
  capabilities: ServerCapabilities = {};
  /** What kept the current probe from seeing something, if anything did. */
  obstacle: string | undefined;
  #session: Session | undefined;
  readonly #adopted = new Set<Session>();
  #openingsSeen = 0;
  #reopenings = 0;
  readonly #listings = new Map<ListKind, PagedListing>();

  constructor(run: DriverRun, revision: Revision) {
    this.run = run;
    this.wire = run.connector.wire;
    this.revision = revision;
  }

  get transport(): TransportKind {
    return this.run.connector.transport;
  }

  get url(): string | undefined {
    return this.run.connector.port?.url;
  }

  /** The server's requests and notifications, also in sessions that have ended. */
  get heard(): WireMessage[] {
    return [...this.#adopted].flatMap(({ heard }) => heard);
  }

  get calls(): WireCall[] {
    return [...this.#adopted].flatMap(({ calls }) => calls);
  }

  get harmlessMethod(): string {
    return this.run.watchdog.harmlessMethod(this.revision);
  }

  /** `path` is such as `tools` or `resources.subscribe`. */
  declares(path: string): boolean {
    return declares(this.capabilities, path);
  }

  adopt(session: Session): void {
    this.#session = session;
    this.#adopted.add(session);
    this.#openingsSeen = this.run.connector.port?.openings ?? 0;
  }

  /** The session that probes share. If it has died or been pushed out, a new one takes its place. */
  async session(): Promise<Session> {
    const { port } = this.run.connector;
    let session = this.#session;
    if (session && !session.hasEnded && port && port.openings !== this.#openingsSeen && session.opening) {
      const call = await this.run.watchdog.roundTrip(session, this.wire.patienceMs * 2);
      if (!isAnswered(call) || !isSuccess(call.request.http?.response?.status ?? 0)) session = undefined;
    }
    if (!session || session.hasEnded) {
      if (++this.#reopenings > MAX_REOPENINGS) throw new Unchecked("The server kept losing its session.");
      if (this.#session) await this.run.connector.close(this.#session);
      session = await this.open();
    }
    this.adopt(session);
    return session;
  }

  /** Another session. Over stdio it is another process, and the one before it ends. */
  async open(options: OpenOptions = {}, revision: Revision = this.revision): Promise<Session> {
    const { connector, watchdog } = this.run;
    const { session } = await connector.open(revision, options);
    const isOpen = session && (options.answerOnly || !has(revision, "handshake") || wasAccepted(session.opening));
    if (isOpen && !connector.port?.isInDoubt) return session;
    if (connector.port?.isInDoubt) await watchdog.examine(this.revision, undefined);
    throw new Unchecked("The server didn't accept another session.");
  }

  /** Does some work as a client that offers less. */
  async asClient(offer: ClientOffer, work: () => Promise<void>): Promise<void> {
    const usual = this.#session;
    const session = await this.open({ offer });
    this.adopt(session);
    try {
      await work();
      await this.settle();
    } finally {
      await this.run.connector.close(session);
      this.#session = usual;
      this.#openingsSeen = -1;
    }
  }

  /** A request in the shared session. Silence is looked into and reported, so a probe need only read the answer. */
  async request(method: string, params?: JsonObject, options: ProbeRequestOptions = {}): Promise<WireCall> {
    const { watchdog, connector } = this.run;
    const isKnownSilent = watchdog.hasIgnored({ method, params });
    const isVital =
      listKindOf(method) !== undefined && params === undefined && this.declares(method.split("/")[0] ?? "");
    const usualMs = isKnownSilent ? this.wire.patienceMs : isVital ? this.wire.longestMs : this.wire.timeoutMs;
    const settings = { ...options, waitMs: options.waitMs ?? usualMs };
    let session = await this.session();
    const { workingMs = settings.waitMs } = options;
    let call = await session.request(method, params, { ...settings, waitMs: Math.min(workingMs, settings.waitMs) });
    if (workingMs < settings.waitMs && call.progress.length === 0 && !call.response)
      await session.awaitAnswer(call, settings.waitMs);
    if (isSessionGone(call.request.http) && session.opening) {
      // A server may end a session whenever it likes.
      if (!isAnswered(await watchdog.roundTrip(session))) {
        await connector.close(session);
        this.#session = undefined;
        session = await this.session();
        call = await session.request(method, params, settings);
      }
    }
    if (!isAnswered(call) && settings.waitMs !== 0)
      await this.#explain(call, session, settings.waitMs, options.mayIgnore || isKnownSilent);
    return call;
  }

  /** Returns once the server has had its say on all that was sent before. `hasSpoken` may tell that sooner. */
  async settle(hasSpoken: () => unknown = () => false): Promise<void> {
    const session = this.#session;
    if (this.transport === "http" || !session) return this.recover();
    if (await this.#examine(session)) await this.wire.until(hasSpoken, this.wire.graceMs);
  }

  /** Makes sure that the last probe left the server standing. */
  async recover(): Promise<void> {
    if (this.run.connector.port?.isInDoubt) await this.#examine(this.#session);
  }

  /** Every page of a list, read once. It is empty unless the server declares it. */
  async listing(kind: ListKind): Promise<PagedListing> {
    const known = this.#listings.get(kind);
    if (known || !this.declares(LISTS[kind].capability)) return known ?? { items: [], pages: [], isWhole: true };
    return this.relist(kind);
  }

  async relist(kind: ListKind): Promise<PagedListing> {
    const listing = await readPagedList(
      kind,
      (method, params) => this.request(method, params),
      this.wire.options.limits,
    );
    if (!this.#listings.has(kind)) this.#listings.set(kind, listing);
    return listing;
  }

  async list(kind: ListKind): Promise<JsonObject[]> {
    return (await this.listing(kind)).items;
  }

  /** Any HTTP request. Its response is read to the end, or for a moment if it is a stream. */
  async http(probe: HttpProbe): Promise<HttpExchange> {
    const { port } = this.run.connector;
    const { wire } = this;
    if (!port) throw new Unchecked("The server has no address.");
    const exchange = await port.send({ expectsRefusal: true, ...probe }, wire.patienceMs * 6);
    const isStream = mediaTypeOf(exchange.response?.headers ?? []) === SSE_TYPE;
    const waitMs = !isStream ? wire.timeoutMs : probe.method === "GET" ? wire.graceMs : wire.patienceMs * 2;
    if (exchange.response) await wire.until(() => exchange.end || exchange.sent[0]?.call?.response, waitMs);
    if (!isStream) await wire.until(() => exchange.end, 0);
    port.abort(exchange);
    return exchange;
  }

  async #examine(session: Session | undefined, suspect?: WireCall): Promise<boolean> {
    const isAlive = await this.run.watchdog.examine(this.revision, session, suspect);
    if (isAlive) return true;
    this.obstacle ??= "The server went down during this probe.";
    if (session) await this.run.connector.close(session);
    this.#session = undefined;
    return false;
  }

  async #explain(call: WireCall, session: Session, waitMs: number, mayIgnore: boolean | undefined): Promise<void> {
    const { http } = call.request;
    const got = http?.response && !isSuccess(http.response.status) ? statusLine(http) : "no answer";
    const detail = dig(call.response?.value, "error", "message");
    this.obstacle ??= `${nameOf(call)} got ${got}${typeof detail === "string" ? ` (${detail.slice(0, 100)})` : ""}.`;
    const isRefused = http?.end?.outcome === "complete" && (this.transport === "http" || got !== "no answer");
    if (session.isGarbled(call)) return;
    if (!isRefused) await session.cancel(call);
    const isAlive = (isRefused && !this.run.connector.port?.isInDoubt) || (await this.#examine(session, call));
    const cameLate = call.response?.kind === "result";
    if (isAlive && !mayIgnore && !cameLate && !isTurnedAway(http)) this.run.watchdog.reportSilence(call, waitMs);
    this.run.connector.port?.abort(http);
  }
}
