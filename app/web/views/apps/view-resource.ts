// A view's HTML, and the Content Security Policy that follows from what it declares.

import { dig } from "../../../../protocol/json/json.ts";
import { DOMAIN_KINDS } from "../../../../protocol/mcp/apps.ts";
import { fromBase64 } from "../../../../protocol/text/base64.ts";
import { decodeText } from "../../../../protocol/text/decode.ts";
import type { Client } from "../../../client/index.ts";

export type Domains = Partial<Record<(typeof DOMAIN_KINDS)[number], string[]>>;

export interface ViewResource {
  html: string;
  mimeType: unknown;
  domains: Domains;
}

/** A host, with perhaps a scheme, a port and a path. Anything else could smuggle a keyword or directive into the policy. */
const SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:(\d+|\*))?(\/[\w./%@~-]*)?$/i;

export async function readViewResource(client: Client, uri: string, signal: AbortSignal): Promise<ViewResource> {
  const result = await client.readResource(uri, { signal });
  const all = [dig(result, "contents")].flat();
  const contents = all.find((item) => dig(item, "uri") === uri) ?? all[0];
  const [text, blob] = [dig(contents, "text"), dig(contents, "blob")];
  const html = typeof blob === "string" ? decodeText(fromBase64(blob)) : text;
  if (typeof html !== "string") throw new Error(`The server's answer for ${uri} has neither text nor a blob.`);
  // The contents outrank the listing, from which a server may leave its views out.
  const listed = (): Promise<unknown> =>
    client.listResources({ signal }).then(
      (resources) => resources.find((resource) => dig(resource, "uri") === uri),
      () => undefined,
    );
  const settings = dig(contents, "_meta", "ui") ?? dig(await listed(), "_meta", "ui");
  const declared = DOMAIN_KINDS.map((kind) => [
    kind,
    [dig(settings, "csp", kind)].flat().filter((source) => typeof source === "string" && SOURCE.test(source)),
  ]);
  return { html, mimeType: dig(contents, "mimeType"), domains: Object.fromEntries(declared) };
}

/** A view may run whatever code it has: `eval`, WebAssembly, workers. What is held back is the network. */
export function policyFor({
  connectDomains = [],
  resourceDomains = [],
  frameDomains,
  baseUriDomains,
}: Domains): string {
  const local = ["data:", "blob:", ...resourceDomains];
  return Object.entries({
    "default-src": [],
    "script-src": ["'unsafe-inline'", "'unsafe-eval'", ...local],
    "worker-src": local,
    "style-src": ["'unsafe-inline'", ...local],
    "img-src": local,
    "font-src": local,
    "media-src": local,
    "connect-src": ["data:", "blob:", ...connectDomains],
    "frame-src": frameDomains,
    "base-uri": baseUriDomains,
    "form-action": [],
  })
    .map(([directive, sources]) => `${directive} ${sources?.join(" ") || "'none'"}`)
    .join("; ");
}
