import { expect, test } from "vitest";
import { findFault } from "../../../mock-server/faults/registry.ts";
import { checkReference, failuresOf } from "../matrix.support.ts";

test("a replay from another stream is found after the server has ended the session in which its tools ran", async () => {
  const replays = findFault("replay-other-streams");
  let hasEnded = false;
  const start = (context) => {
    const hooks = replays.start(context);
    return {
      http(request, next, message) {
        if (message?.method === "ping") hasEnded ||= context.server.endSession(request.headers.get("mcp-session-id"));
        return hooks.http(request, next, message);
      },
    };
  };
  const only = "http/replays-own-stream";
  const report = await checkReference({ ...replays, start }, "http", { revision: "2025-11-25", only });
  expect(hasEnded).toBe(true);
  expect(failuresOf(report)).toEqual([only]);
});
