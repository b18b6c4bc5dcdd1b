// Finds the server's transport and era by the spec's fallback rules.
import { dig, type JsonObject, stringifyJson } from "../../protocol/json/json.ts";
import { bearerChallenge } from "../../protocol/mcp/authorization.ts";
import { ErrorCode, isStatelessErrorCode, RpcError } from "../../protocol/mcp/jsonrpc.ts";
import {
  eraOf,
  LATEST_HANDSHAKE_REVISION,
  LATEST_REVISION,
  newestOf,
  type Revision,
  type TransportKind,
} from "../../protocol/mcp/revisions.ts";
import { settlesWithin } from "../../protocol/time/waiting.ts";
import type { ClientChannel } from "./channel.ts";
import type { ClientContext } from "./context.ts";
import type { ClientEra } from "./eras/era.ts";
import { HandshakeEra } from "./eras/handshake.ts";
import { StatelessEra } from "./eras/stateless.ts";
import { ConnectionError } from "./errors.ts";
import type { MaySignIn } from "./http-link.ts";
import type { AuthChallenge, Target } from "./options.ts";
import { statusOf } from "./transports/http-failure.ts";
import { HttpSseTransport } from "./transports/http-sse.ts";

const PROBE_TIMEOUT_MS = 2000;
/** How long a GET that is only a guess may take to name its endpoint. */
const GUESSED_SSE_TIMEOUT_MS = 5000;
const SSE_FALLBACK_STATUSES: unknown[] = [400, 404, 405];

/** What `server/discover` showed. */
type Probe =
  | { era: "stateless"; discovered: JsonObject }
  | { era: "handshake"; revision: Revision }
  /** `looksStateless`: only that era answers an unknown method with both 404 and -32601. */
  | { era: "unknown"; error: Error; looksStateless?: boolean };

export class Negotiation {
  readonly #context: ClientContext;
  readonly #target: Target;
  readonly #open: (kind: TransportKind) => Promise<ClientChannel>;
  #postStatus: number | undefined;
  /** The 401 or 403 that ended the last `server/discover`, or the sign-in that it led to. */
  #probeRefusal: unknown;
  #sse: HttpSseTransport | undefined;

  /** `open` closes the channel of the attempt before, and gives a new one. */
  constructor(context: ClientContext, target: Target, open: (kind: TransportKind) => Promise<ClientChannel>) {
    this.#context = context;
    this.#target = target;
    this.#open = open;
  }

  async run(): Promise<ClientEra> {
    if (!("url" in this.#target)) return this.#over("stdio");
    if (this.#target.transport) return this.#over(this.#target.transport);
    try {
      return await this.#over("http");
    } catch (postError) {
      if (!this.#mayBeSse(postError)) throw postError;
      this.#note("The POST was refused. Trying HTTP+SSE, with a GET.");
      return this.#over("sse").catch((sseError: unknown) => {
        throw this.#sse?.isStreaming || failureKind(sseError) === "unauthorized" ? sseError : postError;
      });
    }
  }

  async #over(kind: TransportKind): Promise<ClientEra> {
    const { revision, era = revision && eraOf(revision) } = this.#context.options;
    const channel = await this.#open(kind);
    if (channel.transport instanceof HttpSseTransport) {
      const isGuess = "url" in this.#target && !this.#target.transport;
      const { timeoutMs } = this.#context.timeouts();
      this.#sse = channel.transport;
      await this.#sse.open(this.#context.clock, isGuess ? Math.min(timeoutMs, GUESSED_SSE_TIMEOUT_MS) : timeoutMs);
    }
    if (era === "stateless") return this.#statelessOnly(channel);
    if (era === "handshake" || kind === "sse") return this.#handshake(channel, revision);
    return this.#pastGateway(channel);
  }

  async #statelessOnly(channel: ClientChannel): Promise<ClientEra> {
    const era = new StatelessEra(this.#context, channel, this.#context.options.revision ?? LATEST_REVISION);
    const probe = await this.#probe(era);
    if (probe.era === "stateless") return era.adopt(probe.discovered);
    if (probe.era === "unknown" && probe.looksStateless) return this.#withoutDiscovery(era);
    const refusal = `The server doesn't speak ${era.server.revision}.`;
    if (probe.era === "handshake") throw new ConnectionError("revision", `${refusal} It offers ${probe.revision}.`);
    const isRefusal = probe.error instanceof RpcError || this.#postStatus === 400;
    if (!isRefusal && failureKind(probe.error) !== "revision") throw probe.error;
    throw new ConnectionError("revision", `${refusal} server/discover failed: ${probe.error.message}`, {
      cause: probe.error,
    });
  }

  /**
   * A gateway that knows only the older methods turns `server/discover` away as if credentials were lacking. So unless
   * the refusal plainly asks for a token, `initialize` is tried before the user is troubled.
   */
  async #pastGateway(channel: ClientChannel, mayPutOff = true): Promise<ClientEra> {
    let [isPlain, isPutOff] = [false, false];
    const signIn = (challenge: AuthChallenge): boolean => {
      isPlain = asksForToken(challenge);
      isPutOff = mayPutOff && !isPlain && challenge.attempt === 1;
      return !isPutOff;
    };
    try {
      return await this.#eitherEra(channel, signIn);
    } catch (refusal) {
      const hasSignInFailed = isPlain && statusOf(refusal) === undefined;
      if (refusal !== this.#probeRefusal || hasSignInFailed) throw refusal;
      this.#note("server/discover was turned away, which may be a gateway's doing. Trying initialize.");
      return this.#handshake(channel, undefined, false).catch(() => {
        this.#postStatus = undefined;
        if (!isPutOff) throw refusal;
        return this.#pastGateway(channel, false);
      });
    }
  }

  async #eitherEra(channel: ClientChannel, signIn: MaySignIn): Promise<ClientEra> {
    const stateless = new StatelessEra(this.#context, channel, LATEST_REVISION);
    const giveUp = new AbortController();
    const probing = this.#probe(stateless, giveUp.signal, signIn);
    const waitMs = this.#context.options.probeTimeoutMs ?? PROBE_TIMEOUT_MS;
    if (!(await this.#context.clock.endsWithin(waitMs, probing))) {
      this.#note(`server/discover has had no answer for ${waitMs} ms. Trying initialize too.`);
      return this.#raceHandshake(stateless, probing).finally(() => giveUp.abort());
    }

    const probe = await probing;
    if (probe.era === "stateless") return stateless.adopt(probe.discovered);
    if (probe.era === "handshake") {
      this.#note(`The newest revision in common is ${probe.revision}, which opens with initialize.`);
      return this.#handshake(channel, probe.revision);
    }
    this.#note(`server/discover failed, as it does on an older server. Trying initialize.`);
    try {
      return await this.#handshake(await this.#revived(channel));
    } catch (error) {
      if (probe.looksStateless && error instanceof RpcError) return this.#withoutDiscovery(stateless);
      throw error;
    }
  }

  /** Silence may mean an older server, or only one that is slow to start and will answer both requests. */
  async #raceHandshake(stateless: StatelessEra, probing: Promise<Probe>): Promise<ClientEra> {
    const { channel } = stateless;
    let probe: Probe | undefined;
    probing.then((late) => (probe = late)).catch(() => {});
    let handshake: ClientEra;
    try {
      handshake = await this.#handshake(channel);
    } catch (error) {
      if (error instanceof RpcError) await settlesWithin(PROBE_TIMEOUT_MS, probing);
      if (probe?.era === "stateless") return stateless.adopt(probe.discovered);
      if (channel.closedBy && channel.transport.kind === "stdio") return this.#handshake(await this.#revived(channel));
      throw error;
    }
    if (probe?.era !== "stateless") return handshake;
    this.#note(`server/discover was answered after all. Starting again, in ${LATEST_REVISION}.`);
    return this.#statelessOnly(await this.#open(channel.transport.kind));
  }

  /** Some stdio servers exit on any first message but `initialize`. */
  async #revived(channel: ClientChannel): Promise<ClientChannel> {
    if (!channel.closedBy) return channel;
    this.#note("The server exited after server/discover. Starting it again.");
    return this.#open(channel.transport.kind);
  }

  async #handshake(
    channel: ClientChannel,
    revision: Revision = LATEST_HANDSHAKE_REVISION,
    signIn = true,
  ): Promise<ClientEra> {
    const era = new HandshakeEra(this.#context, channel, revision);
    this.#postStatus = undefined;
    try {
      await era.initialize((status) => (this.#postStatus = status), signIn);
      return era;
    } catch (error) {
      const supported = error instanceof RpcError && dig(error.data, "supported");
      if (!Array.isArray(supported)) throw error;
      const older = newestOf(supported);
      const mayRetry = older && eraOf(older) === "handshake" && revision === LATEST_HANDSHAKE_REVISION;
      if (mayRetry && older !== revision && !this.#context.options.revision) return this.#handshake(channel, older);
      throw noCommonRevision(revision, supported);
    }
  }

  /** Throws where no other attempt could do better. */
  async #probe(era: StatelessEra, signal?: AbortSignal, signIn: MaySignIn = true, isRetry = false): Promise<Probe> {
    const { revision } = era.server;
    let status: number | undefined;
    const onStatus = (received: number): void => {
      status = received;
      this.#postStatus = received;
    };
    let offered: unknown;
    try {
      const sending = { onStatus, signIn, onAbandon: undefined };
      const discovered = await era.start("server/discover", {}, { signal }, sending).result;
      offered = discovered.supportedVersions;
      if (!Array.isArray(offered)) {
        return { era: "unknown", error: new ConnectionError("revision", "Its result lists no supportedVersions.") };
      }
      if (offered.includes(revision)) return { era: "stateless", discovered };
    } catch (error) {
      if (failureKind(error) === "unauthorized") this.#probeRefusal = error;
      if (isFinal(error)) throw error;
      offered =
        error instanceof RpcError && error.code === ErrorCode.unsupportedVersion && dig(error.data, "supported");
      if (!Array.isArray(offered)) {
        if (error instanceof RpcError && isStatelessErrorCode(error.code)) throw error;
        const looksStateless = status === 404 && error instanceof RpcError && error.code === ErrorCode.methodNotFound;
        return { era: "unknown", error: error as Error, looksStateless };
      }
      if (offered.includes(revision) && !isRetry) return this.#probe(era, signal, signIn, true);
    }
    const common = newestOf(offered.filter((version) => version !== revision));
    if (!common) throw noCommonRevision(revision, offered);
    return { era: "handshake", revision: common };
  }

  #withoutDiscovery(era: StatelessEra): ClientEra {
    this.#context.warn("The server doesn't answer server/discover, so what it offers is unknown.");
    return era.adopt({});
  }

  #mayBeSse(error: unknown): boolean {
    if (error instanceof RpcError && isStatelessErrorCode(error.code)) return false;
    // A browser hides a refusal that lacks CORS headers.
    if (error instanceof ConnectionError && error.kind === "unreachable") return error.details.code === undefined;
    return failureKind(error) !== "revision" && SSE_FALLBACK_STATUSES.includes(this.#postStatus);
  }

  #note(text: string): void {
    this.#context.options.log?.note("negotiation", text);
  }
}

function asksForToken({ wwwAuthenticate, refused }: AuthChallenge): boolean {
  const bearer = bearerChallenge(wwwAuthenticate);
  return bearer !== undefined && (refused === undefined || bearer.error !== undefined);
}

function failureKind(error: unknown): ConnectionError["kind"] | undefined {
  return error instanceof ConnectionError ? error.kind : undefined;
}

/** Whether a failure says nothing about the era. A reset, or a request that a browser blocked, may be the probe's doing. */
function isFinal(error: unknown): boolean {
  if (!(error instanceof ConnectionError)) return !(error instanceof RpcError);
  const { kind, details } = error;
  if (kind === "unreachable") return details.exit !== undefined || ![undefined, "ECONNRESET"].includes(details.code);
  return kind === "unauthorized" || kind === "cancelled" || details.response?.status === 429;
}

function noCommonRevision(asked: Revision, offered: unknown[]): ConnectionError {
  const theirs =
    offered.map((version) => (typeof version === "string" ? version : stringifyJson(version))).join(", ") || "none";
  return new ConnectionError("revision", `The server doesn't speak ${asked}. The revisions that it offers: ${theirs}.`);
}
