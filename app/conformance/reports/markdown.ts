import { escapeMarkdown, fenced } from "./escape.ts";
import {
  factsOf,
  type Group,
  labelOf,
  linkLabelOf,
  notesOf,
  revisionSpan,
  sectionsOf,
  subjectOf,
  tableOf,
  uncheckedOf,
  verdictOf,
} from "./outline.ts";
import type { CheckReport } from "./present.ts";
import { cut, evidenceLines } from "./wire-lines.ts";

const WIDTH = 400;

/** GitHub's Markdown, for a job summary or a comment. */
export function formatMarkdown(report: CheckReport): string {
  const [titles = [], ...rows] = tableOf(report);
  const table = [titles, titles.map((_, column) => (column === 0 ? "---" : "---:")), ...rows];
  const blocks = [
    `## MCP conformance: ${escapeMarkdown(subjectOf(report))}`,
    `${report.passed ? "✅" : "❌"} **${verdictOf(report)}**`,
    table.map((row) => `| ${row.join(" | ")} |`).join("\n"),
    ...notesOf(report).map((note) => `> ${escapeMarkdown(note)}`),
  ];
  for (const { title, groups } of sectionsOf(report.results)) blocks.push(`### ${title}`, ...groups.flatMap(blocksOf));
  const unchecked = uncheckedOf(report.results).map(
    ({ reason, rules }) => `- ${escapeMarkdown(reason)}\n  ${rules.map((rule) => `\`${rule}\``).join(", ")}`,
  );
  if (unchecked.length > 0) blocks.push("### Not checked", unchecked.join("\n"));
  return `${blocks.join("\n\n")}\n`;
}

function blocksOf(failure: Group): string[] {
  const facts = factsOf(failure).map(([label, text]) => `- **${label}:** ${escapeMarkdown(cut(text, WIDTH))}`);
  const repeat = (failure.repeat ?? []).map((line) => cut(line, 4000));
  return [
    `#### ${labelOf(failure)} \`${failure.rule}\` (${revisionSpan(failure.revisions)})`,
    escapeMarkdown(cut(failure.message, 2000)),
    [...facts, `- **${linkLabelOf(failure)}:** <${failure.spec}>`].join("\n"),
    "<details><summary>The traffic, and how to repeat it</summary>",
    fenced(evidenceLines(failure.evidence, WIDTH), "text"),
    ...(repeat.length > 0 ? [fenced(repeat, "sh")] : []),
    "</details>",
  ];
}
