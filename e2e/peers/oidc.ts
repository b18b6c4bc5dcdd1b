import { fileURLToPath } from "node:url";
import { startProcess } from "../support/process.ts";

export interface OidcPeer {
  url: string;
  /** Each token that has been issued, with the secrets that went in and came out. */
  issued(): { grant: string; secrets: string[] }[];
  stop(): Promise<unknown>;
}

/** Registered with the provider, for client credentials. */
export const OIDC_SERVICE = { id: "ci", secret: "ci-secret-4711" };

export async function startOidcPeer(...args: string[]): Promise<OidcPeer> {
  const peer = startProcess(process.execPath, [fileURLToPath(new URL("./oidc.mjs", import.meta.url)), ...args]);
  const [, url = ""] = await peer.waitFor(/^serving (.+)\n/m);
  const issued: OidcPeer["issued"] = () => (peer.stdout().match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
  return { url, issued, stop: () => peer.stop() };
}

/** Goes through the provider's login and consent pages as a browser would, up to the client's redirect URI. */
export async function passOidcPages(authorizationUrl: string): Promise<string> {
  const cookies = new Map<string, string>();
  let url = new URL(authorizationUrl);
  const { origin } = url;
  let body: URLSearchParams | undefined;
  while (url.origin === origin) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", headers, body, redirect: "manual" });
    for (const [pair = ""] of response.headers.getSetCookie().map((cookie) => cookie.split(";"))) {
      cookies.set(pair.split("=")[0] as string, pair);
    }
    const [location, page] = [response.headers.get("location"), await response.text()];
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!location && !prompt) throw new Error(`The provider answered ${response.status}: ${page}`);
    body = prompt ? new URLSearchParams({ prompt, login: "ada", password: "any" }) : undefined;
    url = new URL(location ?? url, url);
  }
  return url.href;
}
