import { recall } from "../../protocol/collections/maps.ts";
import { tryParseJson } from "../../protocol/json/json.ts";
import type { HttpHandler } from "../../protocol/transport/http.ts";
import type { Spawn } from "../../protocol/transport/stdio.ts";
import { coreOf, type Server } from "../server.ts";
import { readBody } from "../transports/http/read-body.ts";
import type { Fault } from "./fault.ts";
import { type ActiveFault, faultySpawn } from "./faulty-spawn.ts";

export interface FaultOptions {
  /** Laid over the fault's defaults. */
  settings?: Record<string, number>;
  /**
   * Picks the client's messages that it applies to. `undefined` stands for traffic that belongs to none. A fault with
   * hooks on both levels is asked about a message once on each.
   */
  when?(message: unknown, level: "bytes" | "messages"): boolean;
}

/** The faults of one server. They can be switched on and off while clients are connected. */
export class Switchboard {
  readonly #server: Server;
  #active: ActiveFault[] = [];

  constructor(server: Server) {
    this.#server = server;
  }

  /** Gives a function that switches the fault off again. */
  add(fault: Fault, { settings, when }: FaultOptions = {}): () => void {
    const hooks = fault.start({ server: this.#server, settings: { ...fault.settings, ...settings } });
    const on = (level: "bytes" | "messages"): ActiveFault => ({
      hooks,
      appliesTo: when ? askedOnce((message) => when(message, level)) : () => true,
    });
    const active = on("bytes");
    const stopIntercepting = this.#intercept(on("messages"));
    this.#active = [...this.#active, active];
    return () => {
      if (!this.#active.includes(active)) return;
      this.#active = this.#active.filter((other) => other !== active);
      stopIntercepting?.();
      hooks.stop?.();
    };
  }

  wrapHandler(handler: HttpHandler): (request: Request) => Promise<Response> {
    return async (request) => {
      const faults = this.#active.filter(({ hooks }) => hooks.http);
      if (faults.length === 0) return handler(request);
      const { maxBodyBytes } = coreOf(this.#server).settings.limits;
      const isTooLarge = Number(request.headers.get("content-length")) > maxBodyBytes;
      const text = isTooLarge ? undefined : await readBody(request.clone(), maxBodyBytes);
      // Some faults read the whole body, so one over the limit goes straight to the server, which refuses it.
      if (text === undefined) return handler(request);
      const message = request.method === "POST" ? tryParseJson(text) : undefined;
      let wrapped = handler;
      for (const { hooks } of faults.filter((fault) => fault.appliesTo(message))) {
        const next = wrapped;
        wrapped = (passed) => hooks.http?.(passed, next, message) ?? next(passed);
      }
      return wrapped(request);
    };
  }

  wrapSpawn(spawn: Spawn): Spawn {
    return faultySpawn(spawn, () => this.#active);
  }

  #intercept({ hooks: { incoming, outgoing }, appliesTo }: ActiveFault): (() => void) | undefined {
    if (!incoming && !outgoing) return undefined;
    return this.#server.intercept({
      incoming: incoming && ((message, context) => (appliesTo(message) ? incoming(message, context) : undefined)),
      outgoing:
        outgoing && ((message, context) => (appliesTo(context.request) ? outgoing(message, context) : undefined)),
    });
  }
}

/** A choice may count calls or throw dice, so all that belongs to one message must share one answer. */
function askedOnce(when: (message: unknown) => boolean): (message: unknown) => boolean {
  const answers = new WeakMap<object, boolean>();
  return (message) => {
    if (typeof message !== "object" || message === null) return when(message);
    return recall(answers, message, () => when(message));
  };
}
