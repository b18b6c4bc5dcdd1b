#!/usr/bin/env node
// The built command starts here, so that the code cache is in place before the rest is loaded.
import { enableCodeCache } from "./code-cache.ts";

/** Scripts run these again and again, and compiling is a fifth of what each run costs. */
const ONE_OFF_COMMANDS = ["call", "list", "send"];

const [name = "", ...rest] = process.argv.slice(2);
// The first run decides which functions the cache holds, and the help uses few of them.
if (ONE_OFF_COMMANDS.includes(name) && !rest.includes("--help") && !rest.includes("-h")) enableCodeCache();
void import("./main.ts");
