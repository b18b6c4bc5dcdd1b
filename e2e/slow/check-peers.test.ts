import { expect, it } from "vitest";
import { checkPeer, failedAt } from "../conformance/verdicts.ts";

// The one MUST is real: the Python SDK agrees to 2025-03-26, whose receivers MUST take batches, and takes none.
it.each(["http", "sse", "stdio"])("blames a Python server over %s for no MUST that it keeps", async (transport) => {
  const report = await checkPeer("python", transport);
  expect(report.revisions).toHaveLength(4);
  expect(failedAt("must", report)).toEqual(["jsonrpc/accepts-batches"]);
});

// It serves any origin, answers an ended session with 400, and sends resource links in revisions that have none.
it("finds the three MUSTs that server-everything breaks over HTTP", async () => {
  const report = await checkPeer("everything", "http");
  expect(failedAt("must", report)).toEqual(["http/ended-session-is-404", "http/origin-validated", "tools/call-result"]);
});
