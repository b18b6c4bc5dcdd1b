import { deferred } from "../../protocol/time/waiting.ts";
import { sharedChannel } from "../core/channel.ts";
import { parseMessage, receive } from "../core/dispatch.ts";
import type { ConnectedClient } from "../definitions.ts";
import { coreOf, type Server } from "../server.ts";

export interface TransportEvents {
  /** One JSON-RPC message or batch. */
  message(text: string): void;
  close(): void;
}

/** One end of a two-way link that carries whole messages as JSON text, such as a WebSocket or a `MessagePort`. */
export interface Transport {
  /** Called once, before anything is sent. */
  start(events: TransportEvents): void;
  send(text: string): void;
  close(): void;
}

/** Serves one client on `transport`, until either side closes it. */
export function connectTransport(server: Server, transport: Transport): ConnectedClient {
  const core = coreOf(server);
  if (core.state !== "open") throw new Error("The server has been closed.");
  const channel = sharedChannel((text) => {
    if (connection.isClosed) return;
    try {
      transport.send(text);
    } catch (thrown) {
      core.emit("error", thrown);
      connection.close();
    }
  });
  const connection = core.connect("custom", undefined, { channel, close: () => transport.close() });
  transport.start({
    message(text) {
      if (!connection.isClosed) receive(core, connection, parseMessage(core, text), channel);
    },
    close: () => connection.close(),
  });
  return connection;
}

/** Two joined ends. What one sends, the other gets a moment later, in order, once it has been started. */
export function inMemoryTransports(): [Transport, Transport] {
  let isClosed = false;
  const [first, second] = [mailbox(), mailbox()];
  const end = (own: Mailbox, other: Mailbox): Transport => ({
    start: own.open,
    send(text) {
      if (!isClosed) other.post((events) => events.message(text));
    },
    close() {
      if (isClosed) return;
      isClosed = true;
      for (const each of [other, own]) each.post((events) => events.close());
    },
  });
  return [end(first, second), end(second, first)];
}

interface Mailbox {
  open(events: TransportEvents): void;
  post(deliver: (events: TransportEvents) => void): void;
}

function mailbox(): Mailbox {
  const { promise: opened, resolve: open } = deferred<TransportEvents>();
  return { open, post: (deliver) => void opened.then(deliver) };
}
