import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Keeps the browser from talking to anyone but the servers under test. */
export const CHROMIUM_ARGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];

/** Where installers put a browser that is not on PATH. */
const INSTALLED = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  ...[process.env.PROGRAMFILES, process.env["PROGRAMFILES(X86)"], process.env.LOCALAPPDATA]
    .filter(Boolean)
    .map((folder) => join(folder, "Google", "Chrome", "Application", "chrome.exe")),
];

/**
 * The Chromium or Chrome that MCPSCOPE_CHROMIUM names, or else the first one on this machine.
 * @returns {string | undefined}
 */
export function findChromium(env = process.env) {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = (name) => folders.map((folder) => join(folder, name));
  const named = env.MCPSCOPE_CHROMIUM;
  if (!named) return [...NAMES.flatMap(onPath), ...INSTALLED].find(isProgram);
  const found = [named, ...onPath(named)].find(isProgram);
  if (!found) throw new Error(`MCPSCOPE_CHROMIUM is "${named}", which is not a program.`);
  return found;
}

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
