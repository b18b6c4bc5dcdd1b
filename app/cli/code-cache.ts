// Keeps V8's compiled code from one run to the next, as `module.enableCompileCache` does from Node 22 on.
// It is kept beside the build's own files, so only someone who could change the program can change it.
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";

type Chunk = { exports: unknown };

/** Each command has its own cache, with only the functions that it calls, because reading a cache costs time too. */
export function enableCodeCache(command: string): void {
  const chunks = new Map<string, Chunk>();
  const unsaved = new Map<string, Script>();

  function run(name: string, chunk: Chunk): Chunk {
    chunks.set(name, chunk);
    const file = join(__dirname, name);
    // A chunk's name holds the hash of its text, so a cache never outlives its source.
    const cacheFile = `${file}.${command}-${process.version}-${process.arch}.cache`;
    const cachedData = load(cacheFile);
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`;
    const script = new Script(source, { filename: file, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(cacheFile, script);
    script.runInThisContext()(chunk.exports, requireFromChunk, chunk, file, __dirname);
    return chunk;
  }

  /** The chunks lie side by side, so Node's search for a module would be wasted on them. */
  function requireFromChunk(name: string): unknown {
    return name.startsWith("./") ? (chunks.get(name) ?? run(name, { exports: {} })).exports : require(name);
  }

  // The built command is CommonJS, and loading node:module for `createRequire` would cost part of what is saved.
  require.extensions[".cjs"] = (module, file) => {
    // The first chunk brings in the rest, and no other program's files are to be caught.
    delete require.extensions[".cjs"];
    run(`./${basename(file)}`, module);
  };
  process.on("exit", (code) => {
    // A run that ended early has compiled little of what the next one needs.
    if (code > 1 || process.argv.includes("--help")) return;
    for (const [cacheFile, script] of unsaved) save(cacheFile, script);
  });
}

function load(cacheFile: string): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function save(cacheFile: string, script: Script): void {
  try {
    accessSync(dirname(cacheFile), constants.W_OK);
    // Another run must never read half of it.
    const draft = `${cacheFile}.${process.pid}.cache`;
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cacheFile);
  } catch {
    // A read-only installation does without.
  }
}
