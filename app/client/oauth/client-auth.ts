// How a client proves to the token endpoint who it is.
import { importPKCS8 } from "jose/key/import";
import * as oauth from "oauth4webapi";
import type { OAuthOptions } from "./options.ts";
import type { OAuthClient } from "./saved.ts";

/** A key imports under the one of these that fits its type. */
const KEY_ALGORITHMS = ["ES256", "ES384", "ES512", "RS256", "Ed25519"];

/** Undefined if the client needs a secret or key that the options don't have. */
export async function clientAuth(client: OAuthClient, options: OAuthOptions): Promise<oauth.ClientAuth | undefined> {
  if (client.authMethod === "none") return oauth.None();
  // What the user gave belongs to that client, and to no other.
  const isGiven = client.id === options.clientId || client.id === options.clientMetadataUrl;
  if (client.authMethod === "private_key_jwt") {
    return isGiven && options.privateKey ? oauth.PrivateKeyJwt(await importKey(options.privateKey)) : undefined;
  }
  const secret = client.secret ?? (isGiven ? options.clientSecret : undefined);
  if (!secret) return undefined;
  return client.authMethod === "client_secret_post" ? oauth.ClientSecretPost(secret) : basic(secret);
}

/** The library also escapes `-`, `_` and `.`, which the many servers that skip the decoding then refuse. */
function basic(secret: string): oauth.ClientAuth {
  return (_server, client, _body, headers) => {
    const pair = `${encodeURIComponent(client.client_id)}:${encodeURIComponent(secret)}`;
    headers.set("authorization", `Basic ${btoa(pair)}`);
  };
}

async function importKey(pem: string): Promise<oauth.CryptoKey> {
  try {
    return await Promise.any(KEY_ALGORITHMS.map((algorithm) => importPKCS8(pem.trim(), algorithm)));
  } catch {
    throw new Error(
      'The private key is not an EC, RSA or Ed25519 key that starts with "-----BEGIN PRIVATE KEY-----". Convert it with: openssl pkcs8 -topk8 -nocrypt',
    );
  }
}
