import { untilAborted } from "../../protocol/time/waiting.ts";
import type { BodyReader, HttpFetch, HttpHandler } from "../../protocol/transport/http.ts";

/** A `fetch` that calls a `(Request) => Response` function, with no port in between. */
export function handlerFetch(handler: HttpHandler): HttpFetch {
  return async (url, { method, headers, body, signal }) => {
    signal?.throwIfAborted();
    // Servers notice a client's leaving by the request's signal or by the body's cancellation, so both happen.
    const gone = new AbortController();
    let source: BodyReader | undefined;
    function leave(reason: unknown = signal?.reason): Promise<void> {
      signal?.removeEventListener("abort", onAbort);
      gone.abort(reason);
      return source?.cancel(reason).catch(() => {}) ?? Promise.resolve();
    }
    const onAbort = (): void => void leave();
    signal?.addEventListener("abort", onAbort);

    const request = new Request(url, { method, headers, body, signal: gone.signal });
    if (!request.headers.has("host")) request.headers.set("host", new URL(url).host);
    const answer = (async (): Promise<Response> => {
      const response = await handler(request);
      source = response.body?.getReader();
      if (gone.signal.aborted) await leave();
      return response;
    })();
    const response = await untilAborted(answer, signal).finally(() => {
      if (!source) signal?.removeEventListener("abort", onAbort);
    });

    const reader: BodyReader = {
      async read() {
        const step = await (source as BodyReader).read();
        // A request follows its signal only while it is reachable, so it is kept so until the body ends.
        if (request.signal.aborted) signal?.throwIfAborted();
        if (step.done) signal?.removeEventListener("abort", onAbort);
        return step;
      },
      cancel: leave,
    };
    const { status, statusText } = response;
    return { status, statusText, headers: response.headers, body: source ? { getReader: () => reader } : null };
  };
}
