import { recall } from "../../protocol/collections/maps.ts";
import type { Conversation, WireMessage } from "../../protocol/wire/traffic.ts";
import { Catalog } from "./catalog.ts";
import { History } from "./history.ts";

/** What is worth knowing about one conversation, besides what it has negotiated. */
class Notes {
  readonly catalog = new Catalog();
  readonly history: History;

  constructor(history = new History()) {
    this.history = history;
  }

  readMessage(message: WireMessage): void {
    if (message.from === "server") this.catalog.read(message);
    this.history.readMessage(message);
  }
}

export class Notebook {
  readonly #notes = new WeakMap<Conversation, Notes>();

  /** Keeps only the calls that are still waiting, whose answers are yet to be judged. */
  forget(conversation: Conversation): void {
    const { history } = this.on(conversation);
    history.forgetClosedCalls();
    this.#notes.set(conversation, new Notes(history));
  }

  on(conversation: Conversation): Notes {
    return recall(this.#notes, conversation, () => new Notes());
  }
}
