// Runs the official conformance suite against the built server and client: `run.ts [server|client] [--verbose]`.
import { parseArgs } from "node:util";
import { stringifyJson } from "../../protocol/json.ts";
import type { Revision } from "../../protocol/revisions.ts";
import { startCli } from "../support/cli.ts";
import { Oracle } from "./oracle.ts";
import { runSuite, type Side, type Verdict } from "./suite.ts";
import { witness } from "./witness.ts";

const REVISIONS: Revision[] = ["2025-11-25", "2026-07-28"];
/** Unscored client scenarios for extensions that mcpscope doesn't implement. They are named, and count neither way. */
const NOT_IMPLEMENTED = [
  "auth/enterprise-managed-authorization",
  "auth/dpop",
  "auth/dpop-nonce",
  "auth/wif-jwt-bearer",
];

const { values, positionals } = parseArgs({ options: { verbose: { type: "boolean" } }, allowPositionals: true });
const sides = (["server", "client"] as const).filter((side) => positionals.length === 0 || positionals.includes(side));
if (sides.length === 0) throw new Error('Name "server", "client" or neither.');
const total = { passed: 0, failed: 0 };

async function score(side: Side, revision: Revision, args: string[]): Promise<void> {
  const { verdicts, output } = await runSuite(side, revision, args);
  if (values.verbose) console.log(output);
  const tally = (group: Verdict[]): string =>
    `${group.filter(({ status }) => status === "passed").length}/${group.length}`;
  const [scored, unscored] = [verdicts.filter((each) => each.isScored), verdicts.filter((each) => !each.isScored)];
  console.log(`${side} ${revision}: ${tally(scored)} required, ${tally(unscored)} unscored`);
  for (const { scenario, status, isScored } of verdicts) {
    if (status === "passed") total.passed++;
    else if (!isScored && NOT_IMPLEMENTED.includes(scenario)) console.log(`  not implemented: ${scenario}`);
    else if (!isScored && status === "skipped") console.log(`  skipped by the suite itself: ${scenario}`);
    else {
      total.failed++;
      console.log(`  FAILED: ${scenario} (--verbose shows the suite's output)`);
    }
  }
}

/** A second run, so that nothing stands between the suite and the server in the one that is scored. */
async function checkMessages(url: string, revision: Revision, schemas: string): Promise<void> {
  const oracle = new Oracle(schemas, revision);
  const problems: string[] = [];
  let seen = 0;
  const proxy = await witness(url, (message, request) => {
    seen++;
    const problem = oracle.problemWith(message, request);
    if (problem) problems.push(`${problem}\n    in ${stringifyJson(message).slice(0, 400)}`);
  });
  const { verdicts } = await runSuite("server", revision, ["--url", `${proxy.origin}/mcp`]);
  await proxy.close();
  if (verdicts.some(({ status }) => status === "failed")) problems.push("Not every scenario passed in this run.");
  console.log(`server ${revision}: ${seen} messages checked against the official schema, ${problems.length} problems`);
  for (const problem of problems) console.log(`  FAILED: ${problem}`);
  total[problems.length === 0 ? "passed" : "failed"]++;
}

if (sides.includes("server")) {
  const schemas = process.env.MCPSCOPE_OFFICIAL_SCHEMAS;
  const server = await startCli(["serve", "--port", "0"]);
  try {
    for (const revision of REVISIONS) {
      await score("server", revision, ["--url", server.url]);
      if (schemas) await checkMessages(server.url, revision, schemas);
    }
  } finally {
    await server.stop();
  }
  if (!schemas) console.log("Messages were not checked against the official schemas: set MCPSCOPE_OFFICIAL_SCHEMAS.");
}

if (sides.includes("client")) {
  // The suite starts all of a revision's clients at once, which takes a while on a small machine.
  const args = ["--command", "node e2e/official/client.mjs", "--timeout", "120000"];
  for (const revision of REVISIONS) await score("client", revision, args);
}

console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed === 0 ? 0 : 1;
