// A schema's patterns come from a stranger, so they run on RE2, whose time is linear, and never on `RegExp`.
import { RE2JS } from "re2js";

export type Matcher = (text: string) => boolean;

/** An escape, a character class, a count in braces, or one character. */
const TOKEN = /\\[pPu]\{[\w=]+\}|\\u\w{4}|\\x\w\w|\\.|\{\d+(?:,\d*)?\}|\[(?:\\.|[^\]\\])*\]?|./gs;
const MAX_LENGTH = 10_000;
const MAX_LOOKAHEADS = 16;
const RE2_MAX_COUNT = 1000;
const MAX_TOTAL_COUNT = 70_000;
/** JavaScript's `\s`. RE2's is ASCII alone. */
const SPACES = "\\s\\x0b\\p{Z}\\x{feff}";

/** Gives `undefined` for a pattern that is malformed, huge, or needs backtracking, such as one with a backreference. */
export function compilePattern(pattern: string): Matcher | undefined {
  if (pattern.length > MAX_LENGTH || pattern.split(/\(\?[=!]/).length > MAX_LOOKAHEADS + 1) return undefined;
  try {
    return compileTokens(pattern.match(TOKEN) ?? []);
  } catch {
    return undefined;
  }
}

/** RE2 has no lookahead. But one that follows the opening `^`, as most do, is just a second pattern. */
function compileTokens(tokens: string[]): Matcher {
  const opening = tokens.slice(0, 4).join("");
  const depths = depthsAfter(tokens);
  const hasAlternatives = tokens.some((token, index) => token === "|" && depths[index] === 0);
  if ((opening !== "^(?=" && opening !== "^(?!") || hasAlternatives) {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(splitCounts(tokens.map(widenSpaces))), RE2JS.LOOKBEHINDS);
    return (text) => compiled.test(text);
  }
  const end = depths.indexOf(0, 1);
  if (end === -1) throw new SyntaxError("A group is never closed.");
  const ahead = compileTokens(["^", "(", "?", ":", ...tokens.slice(4, end + 1)]);
  const rest = compileTokens(["^", ...tokens.slice(end + 1)]);
  return (text) => ahead(text) === (opening === "^(?=") && rest(text);
}

/** Joins the tokens, with `a{1,1500}` written as `a{1,1000}a{0,500}`, since RE2 counts no higher. */
function splitCounts(tokens: string[]): string {
  let total = 0;
  const written = tokens.map((token, index) => {
    const [, from, to = from] = /^\{(\d+)(?:,(\d*))?\}$/.exec(token) ?? [];
    if (from === undefined) return token;
    const [least, most, atom] = [Number(from), Number(to || from), tokens[index - 1]];
    total += most;
    if (total > MAX_TOTAL_COUNT) throw new RangeError("The pattern counts too high.");
    if (most <= RE2_MAX_COUNT || least > most || atom === ")") return token;
    const counts = Array.from({ length: Math.ceil(most / RE2_MAX_COUNT) }, (_, part) => {
      const share = (count: number): number => Math.min(Math.max(count - part * RE2_MAX_COUNT, 0), RE2_MAX_COUNT);
      return `{${share(least)},${to === "" ? "" : share(most)}}`;
    });
    return counts.join(atom);
  });
  return written.join("");
}

function depthsAfter(tokens: string[]): number[] {
  let depth = 0;
  return tokens.map((token) => (token === "(" ? ++depth : token === ")" ? --depth : depth));
}

function widenSpaces(token: string): string {
  if (token === "\\s") return `[${SPACES}]`;
  if (token === "\\S") return `[^${SPACES}]`;
  return token.startsWith("[") ? token.replace(/\\./gs, (inner) => (inner === "\\s" ? SPACES : inner)) : token;
}
