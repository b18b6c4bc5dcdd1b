#!/usr/bin/env node
// The built command starts here, so that the code cache is in place before the rest is loaded.
import { enableCodeCache } from "./code-cache.ts";

/** Scripts and hosts start these again and again, and compiling is a fifth of what each start costs. */
const CACHED_COMMANDS = ["call", "list", "send", "check", "serve"];

const command = process.argv[2] ?? "";
if (CACHED_COMMANDS.includes(command)) enableCodeCache(command);
void import("./main.ts");
