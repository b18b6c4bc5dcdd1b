export interface HandlerOptions {
  /** What comes before `/mcp`, `/sse`, `/messages` and `/health`, such as "/api". */
  basePath?: string;
  /** Origins whose pages may connect, beside those on loopback. "*" is any. */
  allowedOrigins?: readonly string[];
  /** Names that the `Host` header may have, beside those of loopback. "*" is any. */
  allowedHosts?: readonly string[];
  /** How often an open stream gets a comment. Default: 15 s. */
  heartbeatMs?: number;
  /** How a POST is answered. The default, "auto", is JSON unless something has to go ahead of the answer. */
  responses?: "auto" | "json" | "sse";
  /** With false, `initialize` opens no session, and so the server can't ask that client anything or tell it of changes. */
  sessions?: boolean;
  /** With false, a GET that resumes nothing gets 405. */
  getStream?: boolean;
  /** Names the user behind an `Authorization` header. Sessions, tasks and `requestState` then serve only that user. */
  principalOf?(authorization: string | undefined): string | undefined;
}
