export const STEP_TITLES = {
  challenge: "Read the server's challenge",
  resource: "Find the protected resource's metadata",
  issuer: "Find the authorization server's metadata",
  client: "Get a client id",
  authorize: "Ask the user",
  token: "Get a token",
  refresh: "Refresh the token",
  use: "Use the token",
} as const;

export type AuthStepName = keyof typeof STEP_TITLES;

export interface AuthStep {
  /** Counts from 1. A later report with the same id replaces the earlier one. */
  id: number;
  name: AuthStepName;
  title: string;
  /** What has to happen for the step to succeed. */
  expected: string;
  status: "running" | "ok" | "failed";
  /** What came of it, or why it failed. */
  outcome?: string;
  /** What was wrong, but could be worked around. */
  warnings: string[];
  requests: AuthRequest[];
}

/** One request of a step, with its secrets masked. */
export interface AuthRequest {
  method: string;
  url: string;
  body?: string;
  /** Absent while it waits, and if no answer came. */
  status?: number;
  answer?: string;
}
