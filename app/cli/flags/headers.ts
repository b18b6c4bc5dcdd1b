import { isHeaderName } from "../../../protocol/transport/http.ts";
import { UsageError } from "../exit.ts";

export function checkHeader(name: string, value: string): void {
  if (!isHeaderName(name)) throw new UsageError(`"${name}" can't be the name of a header.`);
  if (/[^\t -~\u0080-\u00ff]/.test(value)) {
    throw new UsageError(`The value of the header ${name} has a line break or a character that HTTP can't carry.`);
  }
}

/** A flag replaces the config file's header of that name; a name given twice is joined, as HTTP joins it. */
export function readHeaders(lines: string[], base: Record<string, string> = {}): Record<string, string> {
  const given = new Map<string, [string, string]>();
  for (const line of lines) {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):(.*)$/s.exec(line.trim()) ?? [];
    // The line isn't quoted back, as it may be a secret.
    if (name === undefined || value === undefined) throw new UsageError('--header takes "Name: value".');
    checkHeader(name, value);
    const earlier = given.get(name.toLowerCase());
    given.set(name.toLowerCase(), [name, earlier ? `${earlier[1]}, ${value.trim()}` : value.trim()]);
  }
  const kept = Object.entries(base).filter(([name]) => !given.has(name.toLowerCase()));
  return Object.fromEntries([...kept, ...given.values()]);
}
