import { escapeXml } from "./escape.ts";
import { labelOf, notesOf, subjectOf } from "./outline.ts";
import type { CheckReport, CheckResult } from "./present.ts";
import { failureLines } from "./text.ts";

interface Case {
  name: string;
  outcome?: "failure" | "error" | "skipped";
  message?: string;
  details?: string;
}

/** A suite for each revision and a case for each rule. Only what fails the check is a failure, and only a pass is green. */
export function formatJunit(report: CheckReport): string {
  const suites = report.revisions.map((revision): [string, Case[]] => [
    `MCP ${revision}`,
    report.results.filter((result) => result.revision === revision).map(caseOf),
  ]);
  if (!report.passed && !report.results.some(({ blocking }) => blocking)) {
    suites.push(["MCP", [{ name: "The check ran to its end", outcome: "error", message: notesOf(report).join(" ") }]]);
  }
  const time = ((report.durationMs ?? 0) / 1000).toFixed(3);
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escapeXml(subjectOf(report))}" ${totalsOf(suites.flatMap(([, cases]) => cases))} time="${time}">`,
    ...suites.flatMap(([name, cases]) => [
      `  <testsuite name="${name}" ${totalsOf(cases)}>`,
      ...cases.map((each) => `    ${elementOf(name, each)}`),
      "  </testsuite>",
    ]),
    "</testsuites>",
  ];
  return `${lines.join("\n")}\n`;
}

function caseOf(result: CheckResult): Case {
  const { rule: name, status, message, blocking, accepted, revision } = result;
  if (status === "pass") return { name };
  if (status !== "fail") return { name, outcome: "skipped", message: `${status}: ${message}` };
  const details = failureLines({ ...result, revisions: [revision] }).join("\n");
  if (blocking) return { name, outcome: "failure", message, details };
  return {
    name,
    outcome: "skipped",
    message: `${accepted ? "accepted by the baseline" : labelOf(result)}: ${message}`,
    details,
  };
}

function totalsOf(cases: Case[]): string {
  const count = (outcome: Case["outcome"]): number => cases.filter((each) => each.outcome === outcome).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function elementOf(suite: string, { name, outcome, message = "", details = "" }: Case): string {
  const start = `<testcase classname="${suite}" name="${escapeXml(name)}"`;
  if (!outcome) return `${start}/>`;
  return `${start}><${outcome} message="${escapeXml(message)}">${escapeXml(details)}</${outcome}></testcase>`;
}
