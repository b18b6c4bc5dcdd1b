// A small MCP server, written from the specification alone. It is correct unless a violation is named.
import { configure } from "./correct/setup.mjs";
import { CONTROLS, VIOLATIONS } from "./violations/index.mjs";

const [revision, transport, id] = process.argv.slice(2);
const fits = (entry) => entry.revision === revision && entry.transport === transport;
const violation = VIOLATIONS.find((entry) => entry.id === id && fits(entry));

if (!CONTROLS.some(fits) || (id && !violation)) {
  console.error("Usage: node server.mjs REVISION http|sse|stdio [VIOLATION of that revision and transport]");
  process.exit(2);
}

// The other modules read the revision as they load.
configure(revision, violation?.hooks ?? {});
await import(`./correct/${transport}.mjs`);
