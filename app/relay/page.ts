import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join, sep } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { RELAY_MARK } from "./frames.ts";

const ONLY_OUR_FRAMES = "frame-ancestors 'self'";
/** An MCP Apps view runs a server's scripts. Opened in any way at all, it must not have our origin. */
const APP_SANDBOX = { path: "/app-sandbox.html", policy: `sandbox allow-scripts allow-forms; ${ONLY_OUR_FRAMES}` };

export function sendText(response: ServerResponse, status: number, text: string, type = "text/plain"): void {
  response.writeHead(status, {
    "Content-Type": `${type}; charset=utf-8`,
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  });
  response.end(text);
}

/** Serves a file of the built page. These hold nothing private, so they need no token. */
export async function servePage(folder: string, pathname: string, response: ServerResponse): Promise<void> {
  const path = pathname === "/" ? "/index.html" : pathname;
  const file = join(folder, path);
  // The build's names are plain. Taking no others leaves no second spelling by which a file could shed its policy.
  const isPlain = /^(\/[\w-][\w.-]*)+(?<!\.)$/.test(path) && file.startsWith(join(folder, sep));
  const bytes = isPlain ? await readFile(file).catch(() => undefined) : undefined;
  if (!bytes) {
    if (path !== "/index.html") return sendText(response, 404, "Not found.");
    return sendText(response, 500, `The page is missing from ${folder}. Build it with "npm run build".`);
  }

  const html = path === "/index.html" ? markAsRelayed(bytes.toString()) : undefined;
  response.writeHead(200, {
    "Content-Type": getMimeType(path) ?? "application/octet-stream",
    "Content-Security-Policy": path.toLowerCase() === APP_SANDBOX.path ? APP_SANDBOX.policy : policyOf(html),
    // The build puts a hash in each of these names.
    "Cache-Control": path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
  });
  response.end(html ?? bytes);
}

function markAsRelayed(html: string): string {
  return html.replace("</head>", `<meta name="${RELAY_MARK}"></head>`);
}

/** The page carries its own policy, for static hosts. Only a header can also say who may frame it. */
function policyOf(html = ""): string {
  const own = /http-equiv="Content-Security-Policy"\s+content="([^"]+)"/.exec(html)?.[1];
  return own ? `${own.replace(/\s+/g, " ")}; ${ONLY_OUR_FRAMES}` : ONLY_OUR_FRAMES;
}
