import { does, meta, Refusal, revision } from "./setup.mjs";
import { TOOLS } from "./tools.mjs";

const NAMED_BY = { "tools/call": "name", "prompts/get": "name", "resources/read": "uri" };

function mismatch(name) {
  const message = `The ${name} header is missing or differs from the body. This server speaks ${revision}.`;
  throw new Refusal("header", -32020, message, { status: 400 });
}

function decode(name, value) {
  if (/[^\t\x20-\x7e]/.test(value)) mismatch(name);
  const encoded = /^=\?base64\?(.*)\?=$/.exec(value)?.[1];
  if (encoded === undefined || !does(`decode ${name}`)) return value;
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded ? bytes.toString() : mismatch(name);
}

/** The 2026-07-28 comparison of a request with the headers that mirror it. */
export function checkHeaders(headers, { method, params = {} }) {
  const compare = (name, expected, read = (value) => value) => {
    if (headers[name] === undefined) {
      if (does(`require ${name}`)) mismatch(name);
    } else if (expected !== undefined && does(`compare ${name}`) && read(headers[name]) !== expected) mismatch(name);
  };
  compare("mcp-protocol-version", params._meta?.[meta("protocolVersion")]);
  compare("mcp-method", method, (value) => (does("method case") || value.toLowerCase() !== method ? value : method));
  const named = params[NAMED_BY[method]];
  if (typeof named === "string" && does(`name of ${method}`)) {
    compare("mcp-name", named, (value) => decode("mcp-name", value));
  }
  if (method !== "tools/call") return;
  for (const [property, schema] of Object.entries(TOOLS[params.name]?.inputSchema?.properties ?? {})) {
    if (!schema["x-mcp-header"]) continue;
    const name = `mcp-param-${schema["x-mcp-header"].toLowerCase()}`;
    const given = params.arguments?.[property] ?? undefined;
    if (given === undefined) {
      if (name in headers) mismatch(name);
    } else if (typeof given === "number") compare(name, given, (value) => Number(decode(name, value)));
    else if (typeof given !== "object") compare(name, String(given), (value) => decode(name, value));
  }
}
