import { isObject, type JsonObject, objectAt, stringifyJson } from "../../../protocol/json/json.ts";
import type { Implementation, LogLevel } from "../../../protocol/mcp/messages.ts";
import { has, isRevision, type Revision, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { errorText } from "../../../protocol/text/error-text.ts";
import { settlesWithin, untilAborted } from "../../../protocol/time/waiting.ts";
import { capabilitiesFor } from "../capabilities.ts";
import type { ClientChannel } from "../channel.ts";
import type { ClientContext } from "../context.ts";
import { ConnectionError } from "../errors.ts";
import { keepGetStream } from "../transports/get-stream.ts";
import { isSessionExpiry, StreamableHttpTransport } from "../transports/streamable-http.ts";
import {
  type ClientEra,
  type EraRequestOptions,
  LISTEN_WAIT_MS,
  type ServerDetails,
  sendCancellation,
  sendNotification,
} from "./era.ts";

/** Two idle clients of a server that has only one session would otherwise evict each other for ever. */
const IDLE_RENEWAL_INTERVAL_MS = 10_000;

/** Up to 2025-11-25: `initialize` opens a session, which holds the log level and the subscriptions. */
export class HandshakeEra implements ClientEra {
  readonly channel: ClientChannel;
  server: ServerDetails;
  readonly #context: ClientContext;
  readonly #subscriptions = new Set<string>();
  #logLevel: LogLevel | undefined;
  #getStream: AbortController | undefined;
  #sessionNumber = 0;
  #renewal: Promise<void> | undefined;
  #idleRenewalAt = 0;

  constructor(context: ClientContext, channel: ClientChannel, revision: Revision) {
    this.#context = context;
    this.channel = channel;
    this.server = { revision, transport: channel.transport.kind, capabilities: {} };
  }

  async initialize(onStatus?: (status: number) => void, signIn = true): Promise<void> {
    const { options, info: clientInfo } = this.#context;
    const { revision: protocolVersion, transport } = this.server;
    const params = { protocolVersion, capabilities: capabilitiesFor(protocolVersion, options), clientInfo };
    const request = this.#context.newRequest("initialize", params);
    const [answer] = this.channel.call(request, { ...this.#context.timeouts(), opensSession: true, onStatus, signIn });
    const result = await (answer as Promise<JsonObject>);
    const revision = agreedRevision(result.protocolVersion, options.revision);
    this.channel.transport.revision = revision;
    this.server = {
      revision,
      transport,
      info: isObject(result.serverInfo) ? (result.serverInfo as Implementation) : undefined,
      capabilities: objectAt(result.capabilities),
      instructions: typeof result.instructions === "string" ? result.instructions : undefined,
      sessionId: this.channel.transport.sessionId,
    };
    await sendNotification(this.#context, this, "notifications/initialized").catch((error: unknown) => {
      // A refusal leaves a server that may work all the same. Any other failure would only come again.
      if (!(error instanceof ConnectionError) || error.kind !== "http" || lacksSession(error)) throw error;
      this.#context.warn(`notifications/initialized was refused. ${error.message}`);
    });
  }

  dress(params: JsonObject | undefined): JsonObject | undefined {
    return params;
  }

  headersFor(): undefined {
    return undefined;
  }

  request(method: string, params: JsonObject | undefined, options: EraRequestOptions): Promise<JsonObject> {
    return this.#inSession(() => this.#send(method, params, options), options.signal);
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    const send = (): Promise<void> => sendNotification(this.#context, this, method, params);
    // The request that a cancellation names has gone with its session.
    return method === "notifications/cancelled" ? send() : this.#inSession(send);
  }

  async listen(): Promise<void> {
    const { transport, jobs } = this.channel;
    if (!(transport instanceof StreamableHttpTransport)) return;
    this.#getStream?.abort();
    const stream = jobs.start();
    this.#getStream = stream;
    const started = new Promise<void>((resolve) => {
      const events = {
        opened: (): void => {
          this.#context.setReachability();
          resolve();
        },
        unreachable: (error: Error): void => this.#context.setReachability(error),
        sessionEnded: (): void => this.#renewWhileIdle(),
      };
      void keepGetStream(transport, stream.signal, events, this.#context.options.log).then(() => {
        jobs.finish(stream);
        resolve();
      });
    });
    await settlesWithin(LISTEN_WAIT_MS, started);
  }

  async setSubscribed(uri: string, subscribed: boolean): Promise<void> {
    await this.request(subscribed ? "resources/subscribe" : "resources/unsubscribe", { uri }, {});
    if (subscribed) this.#subscriptions.add(uri);
    else this.#subscriptions.delete(uri);
  }

  async setLogLevel(level: LogLevel): Promise<void> {
    await this.request("logging/setLevel", { level }, {});
    this.#logLevel = level;
  }

  #send(method: string, params: JsonObject | undefined, options: EraRequestOptions): Promise<JsonObject> {
    const [result] = this.channel.call(this.#context.newRequest(method, params), {
      ...this.#context.timeouts(options),
      signal: options.signal,
      onAbandon: (id, reason) => sendCancellation(this, id, reason),
    });
    return result as Promise<JsonObject>;
  }

  /** A 404 means that the message was not acted on, so it is safe to repeat once in a new session. */
  async #inSession<T>(send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    // Whatever ends the wait, sending reports it.
    if (this.#renewal) await untilAborted(this.#renewal, signal).catch(() => {});
    const sessionNumber = this.#sessionNumber;
    try {
      return await send();
    } catch (error) {
      if (!isSessionExpiry(error)) throw error;
      if (sessionNumber === this.#sessionNumber || this.#renewal) await this.#renew();
      return send();
    }
  }

  #renew(): Promise<void> {
    this.#renewal ??= this.#openNewSession().finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  #renewWhileIdle(): void {
    if (!this.#context.isUnreachable && Date.now() - this.#idleRenewalAt < IDLE_RENEWAL_INTERVAL_MS) return;
    this.#idleRenewalAt = Date.now();
    this.#renew().catch((error: Error) => this.channel.closedBy ?? this.#context.setReachability(error));
  }

  async #openNewSession(): Promise<void> {
    this.#context.options.log?.note("session", "The server has ended the session (404). Opening a new one.");
    this.#getStream?.abort();
    await this.initialize();
    this.#sessionNumber++;
    if (this.#getStream) await this.listen();
    const restorations = [...this.#subscriptions].map((uri) => this.#send("resources/subscribe", { uri }, {}));
    if (this.#logLevel) restorations.push(this.#send("logging/setLevel", { level: this.#logLevel }, {}));
    for (const outcome of await Promise.allSettled(restorations)) {
      if (outcome.status === "fulfilled") continue;
      this.#context.warn(`A setting of the old session could not be restored: ${errorText(outcome.reason)}`);
    }
    this.#context.setReachability();
    this.#context.events.emit("newSession");
  }
}

function agreedRevision(offered: unknown, pinned: Revision | undefined): Revision {
  if (typeof offered !== "string") {
    throw new ConnectionError("protocol", "The server's answer to initialize has no protocolVersion.");
  }
  if (pinned ? offered === pinned : isRevision(offered) && has(offered, "handshake")) return offered as Revision;
  const ours = pinned ? `${pinned} was asked for` : `we know only ${revisionsWith("handshake").join(", ")} there`;
  const message = `The server answered initialize with revision ${stringifyJson(offered)}, and ${ours}.`;
  throw new ConnectionError("revision", message);
}

/** The session's id was lost on the way, as a proxy or CORS can make it. Every later request would be refused too. */
function lacksSession(error: ConnectionError): boolean {
  return !isSessionExpiry(error) && /session|not initialized/i.test(error.details.response?.body ?? "");
}
