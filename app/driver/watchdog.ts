// Tells a request that went unanswered from a server that went down, so that each is reported once.

import { stringifyJson } from "../../protocol/json/json.ts";
import { has, type Revision } from "../../protocol/mcp/revisions.ts";
import { isAnswered, missedServer } from "../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall } from "../../protocol/wire/traffic.ts";
import { type Connector, wasAccepted } from "./connector.ts";
import { nameOf, nameOfExchange, statusLine } from "./describe.ts";
import { Stop } from "./errors.ts";
import { pingOf } from "./routine.ts";
import type { Session } from "./session.ts";
import { HOST_TIMEOUT_MS } from "./wire.ts";

/** Something that went wrong, and left no entry in the log to show it. */
export interface Incident {
  /** "silence": a living server left a request unanswered. "down": it stopped answering at all. */
  kind: "silence" | "down";
  message: string;
  /** What came of it, in a few words. */
  actual: string;
  culprit?: WireCall | HttpExchange;
  /** Set if all that happened is that a wait ran out: whose it was. */
  patience?: "ours" | "a host's";
}

export class Watchdog {
  readonly #report: (incident: Incident) => void;
  readonly #connector: Connector;
  /** The requests that have gone unanswered, by name. Each is waited out and reported once. */
  readonly #ignored = new Set<string>();

  constructor(connector: Connector, report: (incident: Incident) => void) {
    this.#report = report;
    this.#connector = connector;
  }

  hasIgnored(request: Pick<WireCall, "method" | "params">): boolean {
    return this.#ignored.has(keyOf(request));
  }

  /** A method that changes nothing, and that the server has not been seen to ignore. */
  harmlessMethod(revision: Revision): string {
    const usual = pingOf(revision);
    return this.hasIgnored({ method: usual }) ? "tools/list" : usual;
  }

  /** A round trip that changes nothing. Whatever the server made of earlier messages has been sent by its end. */
  async roundTrip(session: Session, waitMs: number = this.#connector.wire.timeoutMs): Promise<WireCall> {
    const usual = this.harmlessMethod(session.revision);
    if (usual !== "tools/list") {
      const call = await session.request(usual, undefined, {
        waitMs: Math.min(waitMs, this.#connector.wire.patienceMs * 2),
      });
      if (showsLife(call, session) || session.hasEnded) return call;
    }
    return session.request("tools/list", undefined, { waitMs, isRoutine: true });
  }

  /** Whether the session still answers. If the server as a whole doesn't, and can't be restarted, the run stops. */
  async examine(revision: Revision, session: Session | undefined, suspect?: WireCall): Promise<boolean> {
    const { wire, port } = this.#connector;
    const usable = session && !session.hasEnded ? session : undefined;
    const lastUnusual = usable?.lastUnusual;
    if (usable && showsLife(await this.roundTrip(usable), usable)) return true;
    if (!port) {
      // An exit is in the log for the rule to see. A hang is not.
      if (usable && !usable.hasEnded) this.#blame(suspect ?? lastUnusual?.call, "stopped answering", "ours");
      return false;
    }
    const { culprit } = port;
    const waitMs = usable ? wire.patienceMs * 2 : wire.timeoutMs;
    if (has(revision, "handshake")) {
      const fresh = await this.#connector.open(revision, { answerOnly: true, waitMs });
      const exchange = fresh.session?.opening?.request.http;
      const isUp =
        port && this.#connector.transport === "sse"
          ? wasAccepted(fresh.session?.opening)
          : exchange && !missedServer(exchange);
      if (isUp && usable && !usable.hasEnded)
        this.#blame(suspect ?? culprit, "stopped answering in that session", "ours");
      if (isUp) return false;
    }
    throw new Stop("died", this.#blame(culprit, "stopped answering", port.isSilent ? "ours" : undefined));
  }

  /** Reports a request that a living server left unanswered. */
  reportSilence(call: WireCall, waitMs: number): void {
    const { http, conversation } = call.request;
    const hasFailed = http?.end?.outcome === "failed";
    const isRefused = http?.response && (conversation.transport === "http" || http.response.status >= 300);
    let actual = `nothing within ${Math.round(waitMs / 100) / 10} s`;
    let patience: Incident["patience"];
    if (hasFailed) actual = "a dropped connection";
    else if (isRefused && http.end) actual = `${statusLine(http)} with no JSON-RPC response under its id`;
    else {
      this.#ignored.add(keyOf(call));
      patience = waitMs >= HOST_TIMEOUT_MS ? "a host's" : "ours";
    }
    this.#report({ kind: "silence", message: `${nameOf(call)} got ${actual}.`, actual, culprit: call, patience });
  }

  #blame(culprit: WireCall | HttpExchange | undefined, what: string, patience: Incident["patience"]): string {
    const name = !culprit ? "the handshake" : "sent" in culprit ? nameOfExchange(culprit) : nameOf(culprit);
    const wasLeft = culprit && "sent" in culprit && culprit.end?.outcome === "aborted" && !patience;
    const message = `The server ${what} after ${name}${wasLeft ? ", which the client had dropped" : ""}.`;
    this.#report({ kind: "down", message, actual: `it ${what}`, culprit, patience });
    return message;
  }
}

function keyOf({ method, params }: Pick<WireCall, "method" | "params">): string {
  return stringifyJson([method, params?.name ?? params?.uri, params?.cursor]);
}

function showsLife(call: WireCall, session: Session): boolean {
  const { http, conversation } = call.request;
  if (isAnswered(call) || session.isGarbled(call)) return true;
  return http !== undefined && !missedServer(http) && conversation.transport === "http" && http.end !== undefined;
}
