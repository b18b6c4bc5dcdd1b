// --format and -o, for every command that reports a verdict.
import { extname } from "node:path";
import type { Command } from "commander";
import { formatSheet, REPORT_FORMATS, type ReportFormat } from "../../../protocol/findings/formats.ts";
import type { Item, Sheet } from "../../../protocol/findings/sheet.ts";
import { itemLines, verdictLine } from "../../../protocol/findings/text.ts";
import { errorText } from "../../../protocol/text/error-text.ts";
import { isExiting } from "../exit.ts";
import { requireWritable, writeOutput } from "../files/output.ts";
import { runSecrets } from "../secrets.ts";
import { printNote, printStyled, style } from "../terminal/terminal.ts";
import { collect, formatOption } from "./options.ts";

interface OutputFlags {
  format: ReportFormat;
  output?: string[];
  details?: boolean;
}

const FORMATS = Object.keys(REPORT_FORMATS) as ReportFormat[];

export function addOutputOptions(command: Command): void {
  command
    .addOption(formatOption(FORMATS))
    .option(
      "-o, --output <file>",
      "write the report there, as --format or the file's ending says; repeatable",
      collect,
    );
}

/**
 * Delivers the sheet that `run` gives, or a report of why it gave none. `blank` has the fields that the JSON keeps even
 * then. A slow command passes each item to `show` as it comes; the text then ends with the notes and the verdict alone.
 */
export async function report(
  command: Command,
  run: (show: (item: Item) => void) => Promise<Sheet | undefined>,
  blank: object = {},
): Promise<void> {
  const { format, output = [], details } = command.opts<OutputFlags>();
  for (const file of output) requireWritable(file, "report");
  const isFormatForFile = command.getOptionValueSource("format") === "cli" && output.length === 1;
  const formatOf = (file: string): ReportFormat =>
    FORMATS.find((each) => !isFormatForFile && `.${REPORT_FORMATS[each].extension}` === extname(file).toLowerCase()) ??
    format;
  const printsText = format === "text" || output.length > 0;
  const hint = "--details shows each in full.";
  let hasShown = false;

  function show(item: Item): void {
    hasShown = printsText;
    if (printsText) printStyled(itemLines(runSecrets.value(item), { details, style }).join("\n"));
  }

  function deliver(sheet: Sheet, isError = false): void {
    for (const file of output) writeOutput(file, "report", formatSheet(sheet, formatOf(file), { details, hint }));
    if (isError && printsText) return;
    if (hasShown) {
      for (const note of sheet.notes ?? []) printNote(note);
      printStyled(`\n${verdictLine(sheet, style)}`);
    } else if (output.length > 0) printNote(`${sheet.verdict} Wrote ${output.join(", ")}.`);
    else printStyled(formatSheet(sheet, format, { details, hint, style }).trimEnd());
  }

  const sheet = await run(show).catch((error: unknown) => {
    try {
      if (!isExiting()) deliver(masked(sheetOfError(command, errorText(error), blank)), true);
    } catch (second) {
      printNote(errorText(second));
    }
    throw error;
  });
  if (sheet) deliver(masked(sheet));
}

/** Before any reporter clips or escapes a secret out of recognition. The large parts, which few formats use, when read. */
function masked({ suites, json, ...words }: Sheet): Sheet {
  return {
    ...runSecrets.value(words),
    get suites() {
      return runSecrets.value(suites);
    },
    get json() {
      return runSecrets.value(json);
    },
  };
}

function sheetOfError(command: Command, error: string, blank: object): Sheet {
  const [message = "", ...lines] = error.split("\n");
  const item: Item = { label: "ERROR", tone: "fail", message, lines };
  return {
    kind: `mcpscope ${command.name()}`,
    title: "No verdict",
    sections: [{ items: [item] }],
    passed: false,
    verdict: "Incomplete: nothing could be judged.",
    suites: [{ name: command.name(), cases: [{ name: "The run came to its end", status: "error", item }] }],
    json: { format: 1, passed: false, ...blank, error: { message: error } },
  };
}
