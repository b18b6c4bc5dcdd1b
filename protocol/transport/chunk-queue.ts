import type { BodyReader } from "./http.ts";

/** A body's chunks, kept until they are read. A `ReadableStream` would throw away those that came before an error. */
export class ChunkQueue {
  readonly unread: Uint8Array[] = [];
  #end: { error?: unknown } | undefined;
  #wake: (() => void) | undefined;

  push(chunk: Uint8Array): void {
    this.unread.push(chunk);
    this.#wake?.();
  }

  end(error?: unknown): void {
    this.#end ??= { error };
    this.#wake?.();
  }

  async read(): ReturnType<BodyReader["read"]> {
    while (this.unread.length === 0 && !this.#end) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    const value = this.unread.shift();
    if (!value && this.#end?.error !== undefined) throw this.#end.error;
    return value ? { done: false, value } : { done: true };
  }
}
