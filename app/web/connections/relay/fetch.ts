import { ChunkQueue } from "../../../../protocol/transport/chunk-queue.ts";
import type { HttpFetch } from "../../../../protocol/transport/http.ts";
import type { ForwardedRequest, ResponseHead, TlsSettings } from "../../../relay/frames.ts";
import type { OpenChannel } from "./channels.ts";

/** HTTP by way of the relay. Each read gives one chunk as the relay read it, so the timeline is true to the network. */
export function fetchOver(openChannel: OpenChannel, tls?: TlsSettings): HttpFetch {
  const fetch: HttpFetch = (url, { method, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const chunks = new ChunkQueue();

      const channel = openChannel("http", {
        request: { url, method, headers, body, tls } satisfies ForwardedRequest,
        onMessage: (head) => resolve({ ...(head as ResponseHead), body: { getReader: () => ({ read, cancel }) } }),
        onBytes: (_stream, bytes) => chunks.push(bytes),
        onClose: finish,
      });
      signal?.addEventListener("abort", abort);

      function finish(error?: unknown): void {
        chunks.end(error);
        signal?.removeEventListener("abort", abort);
        channel.close();
        reject(error);
      }

      function abort(): void {
        chunks.unread.length = 0;
        finish(signal?.reason);
      }

      async function cancel(): Promise<void> {
        chunks.unread.length = 0;
        finish();
      }

      async function read(): ReturnType<ChunkQueue["read"]> {
        const next = await chunks.read();
        if (!next.done) channel.take(next.value.length);
        return next;
      }
    });
  return Object.assign(fetch, { isBare: true });
}
