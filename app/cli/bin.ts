#!/usr/bin/env node
// The built command starts here, so that the code cache is in place before the rest is loaded.
import { enableCodeCache } from "./code-cache.ts";

/** Scripts run these again and again, and compiling is a fifth of what each run costs. */
const ONE_OFF_COMMANDS = ["call", "list", "send", "check"];

const command = process.argv[2] ?? "";
if (ONE_OFF_COMMANDS.includes(command)) enableCodeCache(command);
void import("./main.ts");
