import { recall } from "../../protocol/collections/maps.ts";
import { isWebUrl } from "../../protocol/transport/http.ts";
import { createNodeFetch } from "../client/node/fetch.ts";
import type { ChannelHandler, RelayChannel } from "./channel.ts";
import { BYTE_STREAM, type ForwardedRequest, type ResponseHead, type TlsSettings } from "./frames.ts";

/** The channel "http". It follows no redirect: whether credentials go along is for the page's client to decide. */
export function forwardHttp(baseTls: TlsSettings = {}): { handler: ChannelHandler; close(): void } {
  // One per set of TLS settings, so that a socket that was opened unchecked never serves a request that wants a check.
  const fetches = new Map<string, ReturnType<typeof createNodeFetch>>();

  async function handler(channel: RelayChannel, request: unknown): Promise<void> {
    const { url, method, headers, body, tls } = request as ForwardedRequest;
    if (!isWebUrl(url)) throw new Error("The relay forwards only to http and https addresses.");
    const settings = { ...baseTls, ...tls };
    const key = JSON.stringify(settings);
    const fetch = recall(fetches, key, () => createNodeFetch(settings));

    const abort = new AbortController();
    channel.onClose(() => abort.abort());
    const response = await fetch(url, { method, headers, body, signal: abort.signal, redirect: "manual" });
    const { status, statusText, proxy } = response;
    channel.send({ status, statusText, proxy, headers: [...response.headers] } satisfies ResponseHead);
    const reader = response.body?.getReader();
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
      channel.sendBytes(BYTE_STREAM.body, read.value);
      await channel.drained();
    }
    channel.close();
  }

  function close(): void {
    for (const fetch of fetches.values()) fetch.close();
  }

  return { handler, close };
}
