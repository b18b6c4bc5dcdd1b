// Vitest kills its workers, so their own clean-up never runs. All that they write goes under one folder instead.
import { tempFolder } from "./files.ts";

export default function setUp(): void {
  process.env.MCPSCOPE_TEST_TEMP = tempFolder();
}
