import { randomBytes } from "node:crypto";
import type { Server } from "../../../mock-server/server.ts";
import { isReadOnly } from "../../../protocol/mcp/messages.ts";
import type { HttpHandler } from "../../../protocol/transport/http.ts";

export interface ServeAuthFlags {
  auth?: "bearer" | "oauth";
  token?: string;
  tokenSeconds?: number;
}

export interface AuthGuard {
  wrap(handler: HttpHandler): HttpHandler;
  /** What a user needs in order to get in. */
  note?: string;
}

export async function guardOf(
  { auth, token, tokenSeconds }: ServeAuthFlags,
  server: Server,
): Promise<AuthGuard | undefined> {
  if (auth === "bearer") {
    const { withBearer } = await import("../../../mock-server/auth/bearer.ts");
    const secret = token ?? randomBytes(18).toString("base64url");
    const note = token === undefined ? `Clients must send "Authorization: Bearer ${secret}".` : undefined;
    return { wrap: (handler) => withBearer(handler, { token: secret }), note };
  }
  if (auth !== "oauth") return undefined;
  const { withOAuth, TEST_CLIENT } = await import("../../../mock-server/auth/oauth.ts");
  const needsWrite = (name: string): boolean =>
    server.list("tools").some((tool) => tool.name === name && !isReadOnly(tool));
  return {
    wrap: (handler) => withOAuth(handler, { tokenSeconds, needsWrite }),
    note: `Clients sign in with OAuth. They may register, or use the client id "${TEST_CLIENT.id}" with the secret "${TEST_CLIENT.secret}".`,
  };
}
