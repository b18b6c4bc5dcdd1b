// Finds the secrets that a text gives away by itself: by a name before them, by their place in an address, or by shape.

import { tryParseJson } from "../json/json.ts";
import { withoutPercents } from "../text/escape.ts";
import { isOpaque, isPlain, isSecret, isStandIn, isTellingName, NAME_STEMS, type Place, UUID } from "./secret-names.ts";
import { textOfBase64 } from "./spellings.ts";

export interface SecretSpan {
  start: number;
  end: number;
  /** Without the escapes that it has in the text. */
  secret: string;
}

/** The keys of well-known services, JSON Web Tokens, and the body of a private key. */
const SHAPES = new RegExp(
  [
    /\bsk-(?=[\w-]{0,200}\d)(?=[\w-]{0,60}[A-Za-z\d]{16})[\w-]{20,}/,
    /\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|npm|hf|gsk|sbp|shpat|dop_v1|lin_api|ntn)_[A-Za-z\d]{20,}/,
    /\b(?:github_pat_|glpat-|pypi-AgE|xox[abeprs]-\d|xapp-\d|AIza|ya29\.|GOCSPX-)[\w-]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /\bSG\.[\w-]{20,30}\.[\w-]{30,}/,
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}/,
    /\bT[A-Z\d]{8,12}\/B[A-Z\d]{8,12}\/[A-Za-z\d]{24}\b/,
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w+/=\s\\]{16,}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const SCHEME = /\b(Bearer|Basic) ([\w.~+/-]{8,}=*)/g;
/** The password reaches to the last `@`. `host:8080/a@b` has none. */
const USER_INFO =
  /:\/\/(?:([^\s/:"\\?#[]{0,256}):([^\s/"\\?#]{1,1024}|(?![\d${])[^\s"\\@]{1,256})|([^\s/:@"\\?#]{20,1024}))@/g;
/** As Go's MySQL driver writes it. */
const DATA_SOURCE = /(?<![\w.-])([\w.-]{1,64}:)(\S{1,256})@(?:tcp6?|unix)\(/g;
/** As Oracle's JDBC driver writes it. */
const ORACLE = /(jdbc:oracle:\w{1,8}:[\w$#]{1,128}\/)([^\s@]{1,256})@/g;
const ELEMENT = /<([\w:.-]{1,64})(?: [^<>]{0,200})?>([^<>]{1,8192})<\/\1>/g;
/** Some hosts take a server's whole configuration as one parameter, of JSON in base64. */
const PACKED_JSON = /(?<=[?&][\w-]{1,32}=)eyJ[\w+/%-]{8,8192}=*/g;
/** Where source code reads a secret from: `getPassword()`, `os.environ[`, `self.api_key`. */
const EXPRESSION = /^(?:(?:os|process|self|this|config|settings|args)\.[A-Za-z_]|[a-z][A-Za-z_.]{2,40}\(\)?$)/;
const NAME = /(?<![\w.-])([\w.-]{1,64})(\\{0,3}["']?[ \t]{0,9}(?:=>|[=:])[ \t]{0,9}|(?<=--[\w-]{1,62}) )/g;
const QUOTED = /(\\{0,3}["'])(.{0,8192}?)(?<!\\)((?:\\\\)*)\1/y;
const BRACED = /\{([^{}\n]{1,256})\}(?=;|$)/y;
const BARE = /(?:(?:Bearer|Basic|DPoP|Token) +)?([^&#;\s"'<>\\]{1,8192})/iy;
/** In a connection string, only a semicolon ends a value. */
const TO_SEMICOLON = /([^;\n"\\]{1,256})(?=;|$)/y;
const CONNECTION_STRING = /(?:^|[;\s"'=])(?:server|data source|host|database|uid|user id|driver)=[^;\n]{0,256};/i;
const OAUTH_PARAMETER = /(?:^|[?&])(?:state|iss|grant_type|code_verifier)=/;

/** What each pattern above needs at the least. Most short texts have none of it, and are spared the search. */
const CUE = new RegExp(`${NAME_STEMS.source}|code=|basic |eyJ|@|(?<![\\w-])[\\w-]{20}`, "i");

export function findSecrets(text: string, place: Place): SecretSpan[] {
  if (text.length < 1000 && !CUE.test(text)) return [];
  const spans = /[=:]|--/.test(text) ? named(text, place) : [];
  const add = (start: number, written: string, secret = written): void => {
    if (!isStandIn(written)) spans.push({ start, end: start + written.length, secret });
  };
  for (const { 0: key, index } of matchesIn(text, SHAPES)) add(index, key.replace(/[\s\\]+$/, ""));
  for (const { 1: scheme = "", 2: written = "", index } of matchesIn(text, SCHEME)) {
    const token = written.replace(/\.$/, "");
    const isToken = scheme === "Basic" ? passwordOfBasic(token) !== undefined : token.length >= 12 && /\d/.test(token);
    if (isToken) add(index + scheme.length + 1, token);
  }
  for (const { 1: name = "", 2: value = "", 0: whole, index } of matchesIn(text, ELEMENT)) {
    if (isSecret(name, value.trim(), place)) add(index + whole.indexOf(">") + 1, value, value.trim());
  }
  for (const { 0: packed, index } of matchesIn(text, PACKED_JSON)) {
    const json = textOfBase64(withoutPercents(packed).replaceAll("-", "+").replaceAll("_", "/")) ?? "";
    const inside = named(json, "setting");
    if (inside.length > 0) add(index, packed);
    for (const { secret } of inside) add(index, packed, secret);
  }
  if (!text.includes("@")) return spans;
  for (const { 1: lead = "", 2: password = "", index } of matchesIn(text, ORACLE)) add(index + lead.length, password);
  for (const { 0: whole, 2: password, 3: token = "", index } of matchesIn(text, USER_INFO)) {
    const written = password ?? token;
    add(index + whole.length - 1 - written.length, written, withoutPercents(written));
  }
  for (const { 1: user = "", 2: password = "", index } of matchesIn(text, DATA_SOURCE)) {
    if (!password.startsWith("//")) add(index + user.length, password);
  }
  return spans;
}

/** The parts of an address's path that only a machine would write. */
export function keysInPath(address: string): string[] {
  const path = /^https?:\/\/[^/?#\s]+([^?#\s]*)/i.exec(address)?.[1] ?? "";
  return path.split("/").filter((part) => UUID.test(part) || (isOpaque(part) && /[a-z\d]{20}/i.test(part)));
}

export function passwordOfBasic(credentials: string): string | undefined {
  return /^[ -9;-~]*:([^\p{Cc}\uFFFD]*)$/u.exec(textOfBase64(credentials) ?? "")?.[1];
}

function named(text: string, place: Place): SecretSpan[] {
  const spans: SecretSpan[] = [];
  let isConnectionString: boolean | undefined;
  let isOAuth: boolean | undefined;
  for (const { 0: whole, 1: name = "", 2: separator = "", index } of matchesIn(text, NAME)) {
    if ((name !== "code" && !isTellingName(name)) || index < (spans.at(-1)?.end ?? 0)) continue;
    const isPair = separator === "=";
    isConnectionString ??= CONNECTION_STRING.test(text);
    const value = valueAt(text, index + whole.length, isPair && isConnectionString);
    if (!value || /^REDACTED-\d/.test(value.secret)) continue;
    const { secret, isQuoted } = value;
    if (!isQuoted && place === "message" && (secret === name || EXPRESSION.test(secret))) continue;
    const isInQuery = isPair && /[?&]/.test(text[index - 1] ?? "");
    if (name === "code") {
      isOAuth ??= OAUTH_PARAMETER.test(text);
      if (isPair && (isInQuery || index === 0) && (isOAuth || isOpaque(secret))) spans.push(value);
    } else if (isPair || isQuoted) {
      const isSigned = isInQuery && /^(key|sig|.*signature)$/i.test(name) && isOpaque(secret);
      if (isSigned || isSecret(name, secret, place)) spans.push(value);
    } else if (secret.length >= 6 && /\d/.test(secret) && !/[([]/.test(secret) && !isPlain(secret)) {
      // After "password: " there is as often a sentence or a line of code.
      if (isSecret(name, secret, separator === " " ? "setting" : place)) spans.push(value);
    }
  }
  return spans;
}

function valueAt(
  text: string,
  at: number,
  isInConnectionString: boolean,
): (SecretSpan & { isQuoted?: true }) | undefined {
  const read = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(text);
  };
  const quoted = read(QUOTED);
  if (quoted) {
    const [, quote = "", inside = "", backslashes = ""] = quoted;
    const written = (inside + backslashes).replace(/^(Bearer|Basic|DPoP|Token) +/, "");
    const end = at + quoted[0].length - quote.length;
    const secret = quote.length > 1 ? unescaped(unescaped(written)) : unescaped(written);
    return { start: end - written.length, end, secret, isQuoted: true };
  }
  if (isInConnectionString) {
    const braced = read(BRACED)?.[1];
    const secret = braced ?? read(TO_SEMICOLON)?.[1];
    const start = braced ? at + 1 : at;
    if (secret) return { start, end: start + secret.length, secret };
  }
  const [whole, bare] = read(BARE) ?? [];
  if (whole === undefined || bare === undefined || bare.startsWith("=")) return undefined;
  const written = isStandIn(bare) ? bare : bare.replace(/[.,)\]}`]{1,4}$/, "");
  const start = at + whole.length - bare.length;
  return { start, end: start + written.length, secret: withoutPercents(written) };
}

function unescaped(text: string): string {
  return text.includes("\\") ? String(tryParseJson(`"${text}"`) ?? text) : text;
}

/** `matchAll` copies its pattern before it looks. */
function matchesIn(text: string, pattern: RegExp): Iterable<RegExpExecArray> {
  return text.search(pattern) < 0 ? [] : text.matchAll(pattern);
}
