// The part of OAuth that every request passes through. The rest is loaded only when a server asks for it.
import { ConnectionError } from "../errors.ts";
import type { AuthChallenge, AuthContext, Authorizer } from "../options.ts";
import type { Flow } from "./flow.ts";
import type { CredentialStore, OAuthOptions } from "./options.ts";
import {
  bindingKey,
  canRenew,
  describeGrant,
  type Grant,
  grantKey,
  isExpiring,
  readGrant,
  type TokenInfo,
} from "./saved.ts";

export interface OAuthAuthorizer extends Authorizer {
  /** What is known of the server's token, without the token itself. */
  token(serverUrl: string): Promise<TokenInfo | undefined>;
  /** Forgets the server's tokens. The next request that needs one signs in again. */
  signOut(serverUrl: string): Promise<void>;
}

/** Sends one fixed token. */
export function bearer(token: string): Authorizer {
  return { authorization: () => `Bearer ${token}`, onChallenge: async () => false };
}

/** Signs in when a server asks for it, and keeps the token fresh. One authorizer may serve many connections. */
export function oauth(options: OAuthOptions = {}): OAuthAuthorizer {
  return new OAuth(options);
}

export class OAuth implements OAuthAuthorizer {
  readonly #options: OAuthOptions;
  readonly #store: CredentialStore;
  /** By server: the sign-in or refresh that other requests wait for. */
  readonly #running = new Map<string, { done: Promise<unknown>; signal: AbortSignal }>();
  #flow: Promise<Flow> | undefined;
  /** The last token whose early refresh failed. */
  #unrenewed: string | undefined;

  constructor(options: OAuthOptions) {
    this.#options = options;
    this.#store = options.store ?? new Map();
  }

  async authorization(context: AuthContext): Promise<string | undefined> {
    const grant = await this.#grant(context.serverUrl);
    if (!grant || !isExpiring(grant) || !canRenew(grant) || grant.accessToken === this.#unrenewed)
      return headerOf(grant);
    try {
      await this.refresh(context, grant);
    } catch (error) {
      // The server may still take the token, or no longer want one. If not, its 401 brings another try.
      if (!(error instanceof ConnectionError)) throw error;
      this.#unrenewed = grant.accessToken;
    }
    return headerOf(await this.#grant(context.serverUrl));
  }

  onChallenge(challenge: AuthChallenge, context: AuthContext): Promise<boolean> {
    return this.#inTurn(context, async (flow, grant) => {
      // While this request waited, another one got a new token.
      if (grant && headerOf(grant) !== challenge.refused && flow.mayRepeat(challenge)) return true;
      return flow.answer(challenge, grant, context);
    });
  }

  /** With `stale`, does nothing if that token has been replaced in the meantime. */
  refresh(context: AuthContext, stale?: Grant): Promise<void> {
    return this.#inTurn(context, async (flow, grant) => {
      if (grant && (!stale || grant.issuedAt === stale.issuedAt)) await flow.renew(grant, context);
    });
  }

  async token(serverUrl: string): Promise<TokenInfo | undefined> {
    const grant = await this.#grant(serverUrl);
    return grant && describeGrant(grant);
  }

  async signOut(serverUrl: string): Promise<void> {
    await this.#store.delete(grantKey(serverUrl));
    await this.#store.delete(bindingKey(serverUrl));
  }

  #grant(serverUrl: string): Promise<Grant | undefined> {
    return readGrant(this.#store, serverUrl, this.#options);
  }

  /** One at a time for each server. Those that wait share a failure, so a user who says no is asked once. */
  async #inTurn<Result>(context: AuthContext, work: (flow: Flow, grant?: Grant) => Promise<Result>): Promise<Result> {
    const { serverUrl, signal } = context;
    for (let earlier = this.#running.get(serverUrl); earlier; earlier = this.#running.get(serverUrl)) {
      try {
        await earlier.done;
      } catch (error) {
        if (!earlier.signal.aborted) throw error;
      }
    }
    signal.throwIfAborted();
    this.#flow ??= import("./flow.ts").then(({ Flow }) => new Flow(this.#options, this.#store));
    const done = this.#flow
      .then(async (flow) => work(flow, await this.#grant(serverUrl)))
      .finally(() => this.#running.delete(serverUrl));
    this.#running.set(serverUrl, { done, signal });
    return done;
  }
}

function headerOf(grant: Grant | undefined): string | undefined {
  return grant && `Bearer ${grant.accessToken}`;
}
