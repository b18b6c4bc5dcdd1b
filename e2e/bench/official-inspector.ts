// The official Inspector, as the peer of several rows. It is large, so only the benchmark installs it.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { mustRun } from "../support/npm.ts";
import { peerBinary } from "../support/process.ts";

const PACKAGE = "@modelcontextprotocol/inspector";
const VERSION = "2.12.0";

export async function officialInspector() {
  const project = join(ROOT, "node_modules/.cache", `official-inspector-${VERSION}`);
  if (!existsSync(join(project, "installed"))) {
    mkdirSync(project, { recursive: true });
    writeFileSync(join(project, "package.json"), "{}");
    await mustRun("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts", `${PACKAGE}@${VERSION}`], project);
    writeFileSync(join(project, "installed"), "");
  }
  const clients = join(project, "node_modules", PACKAGE, "clients");
  return {
    name: `official Inspector ${VERSION}`,
    project,
    page: join(clients, "web/dist"),
    bin: join(clients, "launcher/build/index.js"),
    /** It needs Node 22, so its baseline is measured on that Node too. */
    node: (): string => (Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : peerBinary("node")),
    env: { HOME: tempFolder(), HOST: "127.0.0.1", MCP_AUTO_OPEN_ENABLED: "false" },
  };
}
