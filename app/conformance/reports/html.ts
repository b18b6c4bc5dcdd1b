import { PRODUCT } from "../../../protocol/product.ts";
import type { Status } from "../report.ts";
import { escapeXml as escaped } from "./escape.ts";
import {
  countRules,
  factsOf,
  type Group,
  groupsOf,
  labelOf,
  linkLabelOf,
  notesOf,
  revisionSpan,
  type Section,
  sectionsOf,
  subjectOf,
  tableOf,
  verdictOf,
} from "./outline.ts";
import type { CheckReport } from "./present.ts";
import { cut, evidenceLines } from "./wire-lines.ts";

const WIDTH = 4000;

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e0e3e8, #30343c); --shade: light-dark(#f6f7f9, #1e2126);
  --pass: light-dark(#136c35, #62d08c); --fail: light-dark(#b8232b, #ff938e); --warn: light-dark(#835200, #e9b95c);
  --quiet: light-dark(#58616f, #a0a8b6); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere;
  background: light-dark(#fff, #17191d); color: light-dark(#1b1f26, #e4e7ec); }
h1 { font-size: 1.3rem; } h2 { font-size: 1.1rem; margin-top: 2rem; } h3 { font-size: 1rem; margin: 0; }
a { color: light-dark(#1a58cc, #82b1ff); }
code, pre { font: 13px/1.45 ui-monospace, Menlo, Consolas, monospace; }
h3 code { font-size: 14px; font-weight: bold; }
pre { background: var(--shade); padding: .6rem; white-space: pre-wrap; margin: .4rem 0; }
table { border-collapse: collapse; margin: .6rem 0; } th, td { padding: .25rem 1.2rem .25rem 0; text-align: left; vertical-align: top; }
tr { border-bottom: 1px solid var(--line); } .counts :is(th, td) + * { text-align: right; }
.rules { width: 100%; } .rules td:not(:last-child) { white-space: nowrap; }
article { border: 1px solid var(--line); border-radius: 6px; padding: .8rem 1rem; margin: .8rem 0; }
article p { margin: .4rem 0; } dl { display: grid; grid-template-columns: 5rem 1fr; gap: .1rem .6rem; margin: .4rem 0; } dd { margin: 0; }
summary { cursor: pointer; } main > details { margin: .8rem 0; }
dt, small, footer, .quiet { color: var(--quiet); font-weight: normal; } footer { margin-top: 2rem; }
.pass { color: var(--pass); } .fail { color: var(--fail); } .warn { color: var(--warn); }`;

const LISTS: [Status, string][] = [
  ["not-checked", "Not checked"],
  ["pass", "Passed"],
  ["not-applicable", "Not applicable"],
];

/** One file with no script, which asks nothing of the network. */
export function formatHtml(report: CheckReport): string {
  const title = `MCP conformance: ${escaped(subjectOf(report))}`;
  const [titles = [], ...rows] = tableOf(report);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}
</style>
</head>
<body>
<main>
<h1>${title}</h1>
<p class="${report.passed ? "pass" : "fail"}"><strong>${verdictOf(report)}</strong></p>
${table("counts", titles, rows)}
${notesOf(report)
  .map((note) => `<p>${escaped(note)}</p>`)
  .join("\n")}
${sectionsOf(report.results).map(section).join("\n")}
<h2>The other rules</h2>
${LISTS.map(([status, heading]) => list(heading, groupsOf(report.results, status), status === "not-checked")).join("\n")}
</main>
<footer>Made by ${PRODUCT.name} ${PRODUCT.version}.</footer>
</body>
</html>
`;
}

function section({ title, tone, groups }: Section): string {
  return `<h2>${escaped(title)}</h2>\n${groups.map((group) => article(group, tone)).join("\n")}`;
}

function article(failure: Group, tone: Section["tone"]): string {
  const facts = factsOf(failure).map(([label, text]) => `<dt>${label}</dt><dd>${escaped(cut(text, WIDTH))}</dd>`);
  const link = escaped(failure.spec);
  const block = (summary: string, lines: string[] = []): string =>
    lines.length > 0 ? `<details><summary>${summary}</summary><pre>${escaped(lines.join("\n"))}</pre></details>` : "";
  return `<article>
<h3><span class="${tone}">${labelOf(failure)}</span> <code>${escaped(failure.rule)}</code> <small>${revisionSpan(failure.revisions)}</small></h3>
<p>${escaped(cut(failure.message, WIDTH))}</p>
<dl>${facts.join("")}<dt>${linkLabelOf(failure)}</dt><dd><a href="${link}" rel="noreferrer">${link}</a></dd></dl>
${block("The traffic", evidenceLines(failure.evidence, WIDTH, 200))}${block("Repeat it", failure.repeat)}
</article>`;
}

function list(heading: string, groups: Group[], isOpen: boolean): string {
  if (groups.length === 0) return "";
  const rows = groups.map(({ rule, revisions, message }) => [rule, revisionSpan(revisions), message]);
  const body = table("rules", ["Rule", "Revisions", "Result"], rows);
  return `<details${isOpen ? " open" : ""}><summary>${heading} (${countRules(groups)})</summary>${body}</details>`;
}

function table(className: string, titles: string[], rows: string[][]): string {
  const row = (tag: string, cells: string[]): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escaped(cell)}</${tag}>`).join("")}</tr>`;
  return `<table class="${className}">${row("th", titles)}\n${rows.map((cells) => row("td", cells)).join("\n")}</table>`;
}
