// Reads an RFC 6570 template backwards, from a URI to its variables. The libraries that do this either compile code,
// which a page's CSP forbids, or backtrack on a URI that a client chooses.
import { RE2JS } from "re2js";

export interface UriTemplate {
  variables: string[];
  match(uri: string): Record<string, string> | undefined;
}

/** Longer URIs match no template. */
const MAX_URI_LENGTH = 65_536;
const EXPRESSION = /\{([+#./;?&]?)([^{}]+)\}/g;

export function parseUriTemplate(template: string): UriTemplate {
  const positional: string[] = [];
  const named: string[] = [];
  let pattern = "";
  let end = 0;
  const literal = (text: string): string => {
    if (/[{}]/.test(text)) throw new Error(`The URI template "${template}" has an empty or unpaired brace.`);
    return RE2JS.quote(text);
  };
  for (const { 0: whole, 1: operator = "", 2: list = "", index } of template.matchAll(EXPRESSION)) {
    pattern += literal(template.slice(end, index));
    end = index + whole.length;
    const specs = list.split(",");
    const names = specs.map((spec) => spec.replace(/\*$|:\d+$/, ""));
    if (operator === "?" || operator === "&" || operator === ";") {
      named.push(...names);
      pattern += operator === ";" ? "(?:;[^/?#]*)?" : "(?:[?&][^#]*)?";
    } else {
      positional.push(...names);
      pattern += specs.map((spec, at) => groupFor(operator, spec.endsWith("*"), at)).join("");
    }
  }
  const expression = RE2JS.compile(pattern + literal(template.slice(end)));

  function match(uri: string): Record<string, string> | undefined {
    const matcher = expression.matcher(uri);
    if (uri.length > MAX_URI_LENGTH || !matcher.matches()) return undefined;
    const found = positional.map((name, at) => [name, matcher.group(at + 1)] as const);
    for (const [, name = "", value = ""] of uri.matchAll(/[?&;]([^=?&;#]+)=([^&;#]*)/g)) {
      if (named.includes(name)) found.push([name, value]);
    }
    try {
      return Object.fromEntries(found.flatMap(([name, value]) => (value ? [[name, decodeURIComponent(value)]] : [])));
    } catch {
      return undefined;
    }
  }

  return { variables: [...positional, ...named], match };
}

function groupFor(operator: string, explodes: boolean, index: number): string {
  if (operator === "/") return explodes ? "(?:/([^?#]*))?" : "(?:/([^/?#]*))?";
  if (operator === ".") return "(?:\\.([^./?#]*))?";
  if (index > 0) return "(?:,([^,/?#]*))?";
  if (operator === "#") return "(?:#(.*?))?";
  return operator === "+" ? "(.+?)" : "([^/?#]+?)";
}
