// Plain JavaScript with no imports but Node's own: this runs before anything is installed.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findChromium } from "./find-chromium.mjs";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const DIST = process.env.MCPSCOPE_DIST ?? join(ROOT, "dist");

const SOURCES = ["app", "mock-server", "protocol", "examples", "scripts", "vite.config.ts", "package-lock.json"];
const BUILD_STAMP = join(ROOT, "node_modules", ".mcpscope-built");
/** Set-up talks on stderr, since stdout belongs to the command that it prepares for. */
const TO_STDERR = ["ignore", 2, 2];

/** Runs a program to its end, and tells whether it succeeded. */
export function succeeds(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (error) console.error(`Can't run ${command}: ${error.message}`);
  return status === 0;
}

/** The file of a package's program. Node runs it on every system, which is not so of its shim in `.bin`. */
export function tool(packageName, name = packageName) {
  const folder = join(ROOT, "node_modules", packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return join(folder, typeof bin === "string" ? bin : bin[name]);
}

function must(what, command, args, options) {
  console.error(`${what}…`);
  if (succeeds(command, args, { stdio: TO_STDERR, ...options })) return;
  console.error(`${what} failed.`);
  process.exit(1);
}

function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => changedAt(join(path, name))));
}

function isInstalled([name, version]) {
  const manifest = join(ROOT, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

function ensureDependencies() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`mcpscope needs Node 20.19 or later, and this is ${process.version}.`);
    process.exit(1);
  }
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  if (Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) return;
  // During a global install from git, and during a dry run of `npm pack`, npm hands its own flags down to this one.
  const flags = ["--global=false", "--dry-run=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  must("Installing dependencies", "npm", ["ci", ...flags], { shell: process.platform === "win32" });
}

export function build() {
  ensureDependencies();
  // Vite takes NODE_ENV over its own mode, and a test runner that packs the project has set it.
  const env = { ...process.env, NODE_ENV: "production" };
  must("Building", process.execPath, [tool("vite"), "build", "--logLevel", "warn"], { env });
  rmSync(join(DIST, "types"), { recursive: true, force: true });
  const types = ["--project", "tsconfig.types.json", "--outDir", join(DIST, "types")];
  must("Writing the library's types", process.execPath, [tool("typescript", "tsc"), ...types]);
  pruneTypes(join(DIST, "types"));
  writeFileSync(BUILD_STAMP, DIST);
}

/** `tsc` declares every module, but the entries' types refer to only a third of them. */
function pruneTypes(folder) {
  const { files } = JSON.parse(readFileSync(join(ROOT, "tsconfig.types.json"), "utf8"));
  const entries = files.map((file) => join(folder, file.replace(/\.ts$/, ".d.ts")));
  const list = [tool("typescript", "tsc"), "--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries];
  const lines = execFileSync(process.execPath, list, { cwd: ROOT, encoding: "utf8" }).split(/\r?\n/);
  const needed = new Set(lines.filter(Boolean).map((line) => realpathSync(line)));
  for (const name of readdirSync(folder, { recursive: true })) {
    if (name.endsWith(".d.ts") && !needed.has(realpathSync(join(folder, name)))) rmSync(join(folder, name));
  }
}

export function ensureBuild() {
  ensureDependencies();
  const isBuilt = existsSync(join(DIST, "cli", "mcpscope.cjs")) && existsSync(join(DIST, "app", "index.html"));
  const builtAt =
    isBuilt && existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, "utf8") === DIST && changedAt(BUILD_STAMP);
  if (!builtAt || SOURCES.some((source) => changedAt(join(ROOT, source)) > builtAt)) build();
}

export function ensureChromium() {
  if (findChromium()) return;
  if (process.getuid?.() === 0 && existsSync("/usr/bin/apt-get")) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    must("Reading the package lists", "apt-get", ["update", "-qq"], { env });
    const packages = ["chromium", "fonts-dejavu-core"];
    must("Installing Chromium", "apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], { env });
    if (findChromium()) return;
  }
  must("Getting Playwright's Chromium", process.execPath, [
    tool("@playwright/test", "playwright"),
    "install",
    "chromium",
  ]);
}
