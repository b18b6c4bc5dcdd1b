import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import type { Revision } from "../../protocol/revisions.ts";
import { ROOT } from "../support/cli.ts";
import { LOOPBACK_PRELOAD, peerBinary, startProcess } from "../support/process.ts";

export type Side = "server" | "client";

export interface Verdict {
  scenario: string;
  isScored: boolean;
  /** "skipped" is a scenario that ran no check. */
  status: "passed" | "failed" | "skipped";
}

const SUITE = join(ROOT, "node_modules/@modelcontextprotocol/conformance");

function suiteNode(): string {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  if (process.env.MCPSCOPE_PEERS_BIN) return peerBinary("node");
  throw new Error(
    "The official suite needs Node 22 or later. Use one, or set MCPSCOPE_PEERS_BIN to a folder with one.",
  );
}

/** The suite's own list of what a revision requires, so that a scenario which never ran can't go unnoticed. */
function scenariosOf(side: Side, revision: Revision): Omit<Verdict, "status">[] {
  const requirements = parse(readFileSync(join(SUITE, "requirements", `${revision}.yaml`), "utf8"));
  const unscored: { scenario: string; leg: Side }[] = requirements.not_scored;
  return [
    ...requirements[side].map((scenario: string) => ({ scenario, isScored: true })),
    ...unscored.filter(({ leg }) => leg === side).map(({ scenario }) => ({ scenario, isScored: false })),
  ];
}

export async function runSuite(
  side: Side,
  revision: Revision,
  args: string[],
): Promise<{ verdicts: Verdict[]; output: string }> {
  // The suite's mock servers would otherwise listen on every interface.
  const program = ["--import", LOOPBACK_PRELOAD, join(SUITE, "dist/index.js")];
  const suite = startProcess(suiteNode(), [...program, side, "--requirements", revision, ...args], { cwd: ROOT });
  const { stdout, stderr } = await suite.exited;
  const lines = stdout.matchAll(/^([✓✗]) (\S+): (\d+) passed, (\d+) failed(, [1-9]\d* warning)?/gm);
  const statuses = new Map<string | undefined, Verdict["status"]>();
  for (const [, mark, scenario, passed, failed, warned] of lines) {
    const isClean = mark === "✓" && failed === "0" && !warned;
    statuses.set(scenario, !isClean ? "failed" : passed === "0" ? "skipped" : "passed");
  }
  const verdicts = scenariosOf(side, revision).map((each) => ({
    ...each,
    status: statuses.get(each.scenario) ?? "failed",
  }));
  return { verdicts, output: stdout + stderr };
}
