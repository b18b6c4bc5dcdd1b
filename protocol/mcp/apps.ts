// How a tool names its view, in the extension MCP Apps.
import { dig } from "../json/json.ts";

export const APP_MIME_TYPE = "text/html;profile=mcp-app";

/** What the tool gives as its view's address, whether or not that is one. The flat key is the older spelling. */
export function namedViewOf(tool: unknown): unknown {
  return dig(tool, "_meta", "ui", "resourceUri") ?? dig(tool, "_meta", "ui/resourceUri");
}

export function viewUriOf(tool: unknown): string | undefined {
  const uri = namedViewOf(tool);
  return typeof uri === "string" && uri.startsWith("ui://") ? uri : undefined;
}

/** A tool may be kept from the model, or from the server's views. */
export function isVisibleTo(whom: "model" | "app", tool: unknown): boolean {
  const visibility = dig(tool, "_meta", "ui", "visibility");
  return !Array.isArray(visibility) || visibility.includes(whom);
}

/** The lists of origins in a view's `csp`. */
export const DOMAIN_KINDS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;
