// Keeps V8's compiled code from one run to the next, as `module.enableCompileCache` does from Node 22 on.
// It is kept beside the build's own files, so only someone who could change the program can change it.
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

export function enableCodeCache(): void {
  createRequire(import.meta.url).extensions[".cjs"] = (module, file) => {
    // A chunk's name holds the hash of its text, so a cache never outlives its source.
    const cacheFile = `${file}.${process.version}-${process.arch}.cache`;
    const cachedData = load(cacheFile);
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`;
    const cached = cachedData && new Script(source, { filename: file, cachedData });
    const script = cached && !cached.cachedDataRejected ? cached : compileAndSave(source, file, cacheFile);
    script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));
  };
}

function load(cacheFile: string): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function compileAndSave(source: string, filename: string, cacheFile: string): Script {
  try {
    accessSync(dirname(cacheFile), constants.W_OK);
  } catch {
    // A read-only installation does without.
    return new Script(source, { filename });
  }
  // Every function, and not only those that this run happens to call.
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  try {
    // Another run must never read half of it.
    const draft = `${cacheFile}.${process.pid}.cache`;
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cacheFile);
  } catch {
    // The next run tries again.
  }
  return script;
}
