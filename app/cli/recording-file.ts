import { readRecording } from "../../protocol/recording.ts";
import type { WireEntry } from "../../protocol/wire-log.ts";
import { parseFile } from "./files.ts";
import { printWarning } from "./terminal.ts";

/** Reads a recording or a HAR file. What `use` throws is reported as a fault of that file. */
export function readRecordingFile<Made>(path: string, use: (entries: WireEntry[]) => Made): Made {
  return parseFile(path, (text) => {
    const { entries, warnings } = readRecording(text, path);
    for (const warning of warnings) printWarning(warning);
    return use(entries);
  });
}
