// Streamable HTTP: with sessions up to 2025-11-25, and stateless after that, on the same path.

import { dig, isObject } from "../../../protocol/json/json.ts";
import { ErrorCode, isAnswer, kindOf, type RequestId } from "../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { eraOf, isRevision, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { HEADER, JSON_TYPE, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { Connection } from "../../core/connection.ts";
import type { Core } from "../../core/core.ts";
import { receive, requestIdOf } from "../../core/dispatch.ts";
import { quote, Refusal } from "../../core/errors.ts";
import { newestIn, speaks } from "../../features/lifecycle.ts";
import type { HandlerOptions } from "./options.ts";
import { PostChannel } from "./post-channel.ts";
import type { Responder } from "./responder.ts";
import { routingProblem } from "./routing-check.ts";
import { HttpSession } from "./session.ts";
import { SessionTable } from "./session-table.ts";

export class StreamableHttp {
  readonly sessions: SessionTable<HttpSession>;
  readonly #core: Core;
  readonly #options: HandlerOptions;
  readonly #hasSessions: boolean;

  constructor(core: Core, options: HandlerOptions) {
    this.#core = core;
    this.#options = options;
    this.#hasSessions = options.sessions !== false && newestIn(core, "handshake") !== undefined;
    this.sessions = new SessionTable(core);
  }

  serve(responder: Responder, principal: string | undefined): void {
    const { exchange } = responder;
    if (exchange.method === "POST") {
      if (responder.accepts(JSON_TYPE) && responder.accepts(SSE_TYPE)) {
        responder.readJson((value) => this.#post(responder, principal, value));
      } else responder.refuse(406, `Accept must list both ${JSON_TYPE} and ${SSE_TYPE}.`);
      return;
    }
    const isSessionless = exchange.header("mcp-session-id") === undefined;
    if (
      !this.#hasSessions ||
      (isSessionless && speaks(this.#core, exchange.header("mcp-protocol-version"), "stateless"))
    ) {
      responder.refuseMethod("POST");
    } else if (exchange.method === "GET") this.#get(responder, principal);
    else if (exchange.method === "DELETE") this.#delete(responder, principal);
    else responder.refuseMethod("GET, POST, DELETE");
  }

  #post(responder: Responder, principal: string | undefined, value: unknown): void {
    const claimed = dig(value, "params", "_meta", META.protocolVersion);
    const hasSessionId = this.#hasSessions && responder.exchange.header("mcp-session-id") !== undefined;
    if (value instanceof Refusal && !hasSessionId) responder.refuseWith(value);
    else if (this.#isStateless(responder, value, claimed, hasSessionId)) {
      this.#postStateless(responder, principal, value, claimed);
    } else if (!this.#hasSessions) this.#postWithoutSession(responder, principal, value);
    else if (!hasSessionId && isInitialize(value)) this.#initialize(responder, principal, value);
    else {
      const session = this.#sessionOf(responder, principal, requestIdOf(value));
      if (!session) return;
      receive(this.#core, session.connection, value, this.#channel(responder, value, session));
      if (responder.state === "waiting") session.hold(responder);
    }
  }

  #isStateless(responder: Responder, value: unknown, claimed: unknown, hasSessionId: boolean): boolean {
    const core = this.#core;
    const header = responder.exchange.header("mcp-protocol-version");
    if (claimed === undefined && isRevision(header) && eraOf(header) === "handshake")
      return !newestIn(core, "handshake");
    if (!newestIn(core, "stateless")) return false;
    if (claimed !== undefined) return !(hasSessionId && speaks(core, claimed, "handshake"));
    return !newestIn(core, "handshake") || (header !== undefined && !hasSessionId && !isInitialize(value));
  }

  #postStateless(responder: Responder, principal: string | undefined, value: unknown, claimed: unknown): void {
    const kind = kindOf(value);
    if (isAnswer(kind)) {
      responder.refuse(400, "A stateless client sends no responses. Answers go in inputResponses.");
      return;
    }
    const problem =
      kind === "request" && isObject(value) && typeof claimed === "string"
        ? routingProblem(this.#core, responder.exchange, value, claimed)
        : undefined;
    if (problem) {
      responder.refuse(400, problem, requestIdOf(value), ErrorCode.headerMismatch);
      return;
    }
    const connection = new Connection(this.#core, "http", principal);
    connection.isStateless = true;
    responder.onGone = () => connection.close();
    const responses = dig(value, "method") === "subscriptions/listen" ? "auto" : this.#options.responses;
    const post = { responder, responses, hasRequest: kind === "request", isStateless: true, session: undefined };
    receive(this.#core, connection, value, new PostChannel(post));
  }

  #postWithoutSession(responder: Responder, principal: string | undefined, value: unknown): void {
    const connection = new Connection(this.#core, "http", principal);
    if (!isInitialize(value)) {
      if (!this.#checkVersion(responder, requestIdOf(value))) return;
      const header = responder.exchange.header("mcp-protocol-version");
      // A client that names no revision is taken to speak the first that had this transport.
      connection.revision = isRevision(header) ? header : revisionsWith("streamableHttp")[0];
    }
    responder.onGone = () => connection.close();
    receive(this.#core, connection, value, this.#channel(responder, value, undefined));
  }

  #initialize(responder: Responder, principal: string | undefined, value: unknown): void {
    const refusal = this.sessions.refusal();
    if (refusal) {
      responder.refuseWith(refusal, requestIdOf(value));
      return;
    }
    const session = new HttpSession(this.#core, principal, ({ id }) => this.sessions.delete(id));
    this.sessions.add(session.id, session);
    responder.headers[HEADER.sessionId] = session.id;
    const channel = this.#channel(responder, value, session);
    receive(this.#core, session.connection, value, {
      send: (text, isRequest) => channel.send(text, isRequest),
      end(text, error) {
        const hasFailed = error !== undefined || text === undefined;
        if (hasFailed) delete responder.headers[HEADER.sessionId];
        channel.end(text, error);
        if (hasFailed) session.connection.close();
      },
    });
  }

  #get(responder: Responder, principal: string | undefined): void {
    const lastEventId = responder.exchange.header("last-event-id");
    if (this.#options.getStream === false && !lastEventId) responder.refuseMethod("POST, DELETE");
    else if (!responder.accepts(SSE_TYPE)) responder.refuse(406, `Accept must list ${SSE_TYPE}.`);
    else {
      const session = this.#sessionOf(responder, principal);
      if (!lastEventId) session?.openStandalone(responder);
      else if (session && !session.resume(responder, lastEventId)) {
        const cause = "it is not from this session, or the events after it are no longer kept";
        responder.refuse(400, `The stream can't be resumed after event ${quote(lastEventId)}: ${cause}.`);
      }
    }
  }

  #delete(responder: Responder, principal: string | undefined): void {
    const session = this.#sessionOf(responder, principal);
    session?.connection.close();
    if (session) responder.respond(200);
  }

  /** Refuses the request if it has no good session. */
  #sessionOf(responder: Responder, principal: string | undefined, requestId?: RequestId): HttpSession | undefined {
    if (!this.#checkVersion(responder, requestId)) return undefined;
    const id = responder.exchange.header("mcp-session-id");
    const session = id === undefined ? undefined : this.sessions.get(id, principal);
    if (session) session.touch();
    else if (id === undefined) {
      responder.refuse(400, `The ${HEADER.sessionId} header is missing. Send initialize to get one.`, requestId);
    } else responder.refuse(404, "There is no such session. Send initialize to begin a new one.", requestId);
    return session;
  }

  #checkVersion(responder: Responder, requestId: RequestId | undefined): boolean {
    const version = responder.exchange.header("mcp-protocol-version");
    if (version === undefined || speaks(this.#core, version, "handshake")) return true;
    const spoken = this.#core.settings.revisions.filter((revision) => eraOf(revision) === "handshake").join(", ");
    responder.refuse(400, `${HEADER.protocolVersion} is ${quote(version)}, but must be one of ${spoken}.`, requestId);
    return false;
  }

  #channel(responder: Responder, value: unknown, session: HttpSession | undefined): PostChannel {
    const hasRequest = Array.isArray(value) ? value.some(isRequest) : isRequest(value);
    return new PostChannel({ responder, responses: this.#options.responses, hasRequest, isStateless: false, session });
  }
}

function isRequest(value: unknown): boolean {
  return kindOf(value) === "request";
}

function isInitialize(value: unknown): boolean {
  return isObject(value) && value.method === "initialize" && "id" in value;
}
