// Keeps secrets out of everything that leaves the program.
import { withoutPercents } from "../text/escape.ts";
import { type HeaderList, mediaTypeOf } from "../transport/http.ts";
import { type EntryOf, payloadOf, type WireEntry, type WireLog } from "../wire/wire-log.ts";
import { findSecrets, keysInPath, passwordOfBasic, type SecretSpan } from "./find.ts";
import { editJsonText, editJsonValue, isJsonText, type StringVisitor } from "./json-strings.ts";
import { KnownSecrets } from "./known-secrets.ts";
import { isMask, maskNumbered, replaceMasks } from "./masks.ts";
import { isPlain, isSecret, isSecretFilling, isSecretName, isStandIn, type Place } from "./secret-names.ts";
import { textOfBase64 } from "./spellings.ts";

export { isSecretName };

export interface SecretOptions {
  /** Keep secrets as they are. */
  secrets?: boolean;
  /** Knows the secrets that the traffic doesn't name as such, like those in a server's environment. */
  redactor?: Redactor;
}

/** The parts of a server's address or command line that may hold a secret. */
export interface SecretHolder {
  url?: string;
  headers?: Record<string, string>;
  args?: string[];
  env?: Record<string, string>;
}

/** Where a text stands, which decides what counts as a secret in it. In finished output, only those already known do. */
type Reading = Place | "finished";

/** Their values name a part of the protocol, or of a schema. */
const NAMING_KEYS = new Set(["name", "method", "type", "required", "enum", "format"]);
/** JSON inside more strings than this is read as prose. */
const MAX_NESTING = 8;
const MAX_UNREAD_BYTES = 256 * 1024;
/** Roughly what an entry takes besides its payload. */
const ENTRY_BYTES = 1024;

/**
 * Gathers the secrets of a run, and replaces each with REDACTED-1, REDACTED-2 and so on. Whatever it masks it also
 * learns from: once seen, a secret is masked wherever it turns up.
 */
export class Redactor {
  /** Set when the user asks to see secrets. Everything then passes as it is. */
  isOff = false;
  readonly #known = new KnownSecrets();
  readonly #logs = new WeakSet<WireLog>();
  /** A secret gets its number when it is first masked, so those that never show take none. */
  #isOnlyLearning = false;

  /** What has yet to be searched for secrets. Many runs let nothing out, and never need to know them. */
  readonly #unread: (() => unknown)[] = [];
  #unreadBytes = 0;

  constructor(known: Iterable<string> = []) {
    for (const secret of known) this.add(secret);
  }

  /** The secrets themselves, for a redactor that runs elsewhere, as the page's does. */
  handOver(): string[] {
    this.#catchUp();
    return this.#known.all;
  }

  /** A value that is a secret for certain, such as the answer to a password prompt. */
  add(secret: string | undefined): void {
    if (secret) this.#learning(() => this.#credentials(secret));
  }

  /** Variables, inputs or flags by name. Those with a telling name or value are secrets. */
  addSettings(settings: Record<string, string | undefined>): void {
    for (const [name, value] of Object.entries(settings)) if (value) this.#later(() => this.#setting(name, value));
  }

  /** What the placeholders of a config file were filled with. */
  addFillings(values: Record<string, string | undefined>): void {
    this.addSettings(values);
    for (const [name, value = ""] of Object.entries(values)) if (isSecretFilling(name, value)) this.add(value);
  }

  /** Learns from what a log holds, and from each entry to come. */
  addLog(log: WireLog, addEntry = this.addEntry): void {
    if (this.#logs.has(log)) return;
    this.#logs.add(log);
    for (const entry of log.entries()) addEntry(entry);
    log.subscribe(addEntry);
  }

  addEntries(entries: Iterable<WireEntry>): void {
    for (const entry of entries) this.addEntry(entry);
  }

  addTarget(target: SecretHolder): void {
    this.#learning(() => this.target(target));
  }

  addValue(value: unknown): void {
    this.#learning(() => editJsonValue(value, this.#visitor("message", 0)));
  }

  readonly addEntry = (entry: WireEntry): void => this.#later(() => this.#entry(entry), payloadOf(entry).length);

  /** Prose, or JSON, which stays valid and keeps its keys. */
  readonly text = (text: string): string => this.#twice(() => this.#text(text, "message"));

  /** A copy of a JSON value with its strings masked. Use it before the value is laid out as YAML, XML or HTML. */
  value<Value>(value: Value): Value {
    return this.#twice(() => editJsonValue(value, this.#visitor("message", 0)) as Value);
  }

  /** For comparing values of which some were masked in another run: all secrets and masks become one and the same. */
  comparable<Value>(value: Value): Value {
    const alike: StringVisitor = { key() {}, value: (text) => replaceMasks(text, () => maskNumbered(0)) };
    return editJsonValue(this.value(value), alike) as Value;
  }

  /** The last step before a text of any format leaves. It takes out the secrets that are known, and guesses at none. */
  finished(text: string): string {
    this.#catchUp();
    return this.#text(text, "finished");
  }

  entry(entry: WireEntry): WireEntry {
    return this.#twice(() => this.#entry(entry));
  }

  /** A secret is masked even in the entries before the one that names it as such. */
  entries(entries: readonly WireEntry[]): WireEntry[] {
    this.addEntries(entries);
    this.#catchUp();
    return entries.map((entry) => this.#entry(entry));
  }

  /** The address of a server. Many hosted ones have their key in its path. */
  url(url: string): string {
    for (const key of keysInPath(url)) this.add(key);
    this.#catchUp();
    return this.#text(url, "setting");
  }

  headers(headers: HeaderList): HeaderList {
    return this.#twice(() => headers.map(([name, value]): [string, string] => [name, this.#setting(name, value)]));
  }

  args(args: string[]): string[] {
    return this.#twice(() =>
      args.map((word, index) => {
        const option = /^--?([\w-]+)$/.exec(args[index - 1] ?? "")?.[1];
        if (option === undefined || word.startsWith("-")) return this.#word(word);
        // A shell's script has many words, of which only some are secrets.
        if (/^[a-z]?c$/.test(option) && word.includes(" ")) return this.#text(word, "setting");
        const [, user, password] = (/^(u|user)$/.test(option) && /^([^:]+:)(?!\d+$|\/\/)(.+)$/s.exec(word)) || [];
        if (password) return user + this.#hide(password);
        return isSecret(option, word, "setting") ? this.#setting(option, word) : this.#word(word);
      }),
    );
  }

  env(env: Record<string, string>): Record<string, string> {
    return Object.fromEntries(this.headers(Object.entries(env)));
  }

  target<Target extends SecretHolder>(target: Target): Target {
    const { url, headers, args, env } = target;
    return this.#twice(() => ({
      ...target,
      ...(headers && { headers: this.env(headers) }),
      ...(env && { env: this.env(env) }),
      ...(args && { args: this.args(args) }),
      ...(url && { url: this.url(url) }),
    }));
  }

  #later(read: () => unknown, bytes = 0): void {
    this.#unread.push(read);
    this.#unreadBytes += bytes + ENTRY_BYTES;
    if (this.#unreadBytes > MAX_UNREAD_BYTES) this.#catchUp();
  }

  #catchUp(): void {
    if (this.#isOnlyLearning) return;
    this.#unreadBytes = 0;
    for (const read of this.#unread.splice(0)) this.#learning(read);
  }

  #learning(read: () => unknown): void {
    const was = this.#isOnlyLearning;
    this.#isOnlyLearning = true;
    try {
      read();
    } finally {
      this.#isOnlyLearning = was;
    }
  }

  /** A later part may name a secret that an earlier part repeats. */
  #twice<Masked>(mask: () => Masked): Masked {
    this.#catchUp();
    if (!this.#isOnlyLearning) this.#learning(mask);
    return mask();
  }

  #entry(entry: WireEntry): WireEntry {
    switch (entry.kind) {
      case "http-request":
        return this.#request(entry);
      case "http-response":
        return { ...this.#edit(entry, ["statusText"]), headers: this.headers(entry.headers) };
      case "sse-frame":
        return this.#frame(entry);
      case "process-start":
        return { ...this.#edit(entry, ["command"]), args: this.args(entry.args) };
      default:
        return this.#edit(entry, ["text", "error", "unfinished"]);
    }
  }

  #request(entry: EntryOf<"http-request">): WireEntry {
    const isForm = mediaTypeOf(entry.headers) === "application/x-www-form-urlencoded";
    const masked = { ...entry, headers: this.headers(entry.headers), url: this.#text(entry.url, "setting") };
    return this.#edit(masked, ["body"], isForm ? "setting" : "message");
  }

  #frame(entry: EntryOf<"sse-frame">): WireEntry {
    const place = entry.event === "endpoint" ? "setting" : "message";
    const masked = this.#edit(entry, ["data", "comments", "id"], place);
    // The data is read as a whole, however many lines carried it. A mask may stand for several.
    const dataLines = masked.data?.split("\n").reverse() ?? [];
    const raw = entry.raw.replace(/(\uFEFF?data(?:: ?|(?![^\r\n])))?([^\r\n]*)(\r\n?|\n|$)/g, (_, lead, rest, end) => {
      if (lead === undefined) return this.#prose(rest, place) + end;
      return dataLines.length > 0 ? lead + dataLines.pop() + end : "";
    });
    return { ...masked, raw };
  }

  #edit<Entry extends WireEntry>(entry: Entry, keys: string[], place: Place = "message"): Entry {
    const edited = { ...entry };
    const mask = (text: string): string => this.#text(text, place);
    for (const key of keys) {
      const value: unknown = Reflect.get(entry, key);
      if (typeof value === "string") Reflect.set(edited, key, mask(value));
      else if (Array.isArray(value)) Reflect.set(edited, key, value.map(mask));
    }
    return edited;
  }

  /** `--name=value`, `NAME=value`, `Name: value`, or one of those as the value of an option. */
  #word(word: string): string {
    const [, name = "", separator = "", value = ""] = /^([\w-]+)(=|: ?)(?!\/\/)(.+)$/s.exec(word) ?? [];
    if (isSecret(name, value, "setting") && !/;[\w ]+=/.test(value))
      return name + separator + this.#setting(name, value);
    if (name.startsWith("-") && !value.startsWith("-")) return name + separator + this.#word(value);
    return this.url(word);
  }

  #setting(name: string, value: string): string {
    if (/^cookie$/i.test(name)) return value.replace(/=([^;]+)/g, (_, secret) => `=${this.#hide(secret)}`);
    if (/^set-cookie$/i.test(name))
      return value.replace(/(^|, ?)([^=;,\s]+=)([^;,]+)/g, (_, comma, key, secret) => comma + key + this.#hide(secret));
    if (!isSecret(name, value, "setting")) return this.#encoded(value) ?? this.#text(value, "setting");
    // A list of keys, or a file of credentials in JSON, is also used a part at a time.
    if (/s$/i.test(name) && /^[^\s{[]+$/.test(value)) for (const part of value.split(",")) this.add(part);
    this.#learning(() => this.#text(value, "setting"));
    return this.#credentials(value);
  }

  /** MCP repeats a tool's argument in a header, in base64 if HTTP can't carry it. */
  #encoded(value: string): string | undefined {
    const decoded = textOfBase64(/^=\?base64\?(.*)\?=$/.exec(value)?.[1] ?? "");
    const masked = decoded && this.#text(decoded, "message");
    return masked && masked !== decoded && /^[ -~]*$/.test(masked) ? masked : undefined;
  }

  #credentials(value: string): string {
    const [, scheme = "", secret = value] = /^((?:Bearer|Basic|DPoP|Token) +)(.+)$/is.exec(value) ?? [];
    const password = /^basic/i.test(scheme) && passwordOfBasic(secret);
    if (password) for (const each of [password, withoutPercents(password)]) this.#known.add(each);
    if (secret.trim() !== secret) this.#known.add(secret.trim());
    return scheme + this.#hide(secret);
  }

  #hide(secret: string): string {
    if (this.isOff || isStandIn(secret)) return secret;
    if (!this.#isOnlyLearning) return this.#known.maskOf(secret);
    this.#known.add(secret);
    return secret;
  }

  #text(text: string, reading: Reading, nesting = 0): string {
    if (this.isOff) return text;
    if (nesting < MAX_NESTING && isJsonText(text)) return editJsonText(text, this.#visitor(reading, nesting + 1));
    return this.#prose(text, reading);
  }

  #visitor(reading: Reading, nesting: number): StringVisitor {
    const place = reading === "setting" ? "setting" : "message";
    /** The name that came just before, as in `{"name": "API_KEY", "value": "…"}`. */
    let label = "";
    return {
      key: (key) => this.#known.noteName(key),
      value: (text, { key, isInList, isInSchema }) => {
        if (NAMING_KEYS.has(key)) this.#known.noteName(text);
        const role = key.toLowerCase();
        const name = role === "value" ? label : key;
        label = role === "name" || role === "key" ? text : "";
        // What looks like a secret in a schema is an example or a pattern. Only a default may be a server's real setting.
        if (isInSchema && key !== "default") return this.#prose(text, "finished");
        const isNamed = isSecret(name, text, place) && !(isInList && isPlain(text));
        if (!isNamed || (reading === "finished" && !this.#known.has(text))) return this.#text(text, reading, nesting);
        return /cookie$/i.test(name) && text.includes("=") ? this.#setting("cookie", text) : this.#credentials(text);
      },
    };
  }

  #prose(text: string, reading: Reading): string {
    if (this.isOff || text.length < 5) return text;
    const found = reading === "finished" ? [] : findSecrets(text, reading);
    if (this.#isOnlyLearning) {
      this.#known.avoidMasksOf(text);
      for (const { secret } of found) this.#known.add(secret);
      return text;
    }
    return this.#replace(text, [...this.#known.find(text), ...found]);
  }

  #replace(text: string, spans: SecretSpan[]): string {
    let [masked, copiedTo] = ["", 0];
    // One secret may be a part of another, or overlap it.
    for (const { start, end, secret } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= copiedTo || isMask(secret)) continue;
      // A digit after the mask would read as a part of its number.
      const digits = /^\d*/.exec(text.slice(end, end + 64))?.[0] ?? "";
      masked += text.slice(copiedTo, start) + this.#known.maskOf(secret + digits);
      copiedTo = end + digits.length;
    }
    return masked + text.slice(copiedTo);
  }
}

/** Nothing, if secrets are to be kept. */
export function redactorOf({ secrets, redactor }: SecretOptions): Redactor | undefined {
  if (secrets || redactor?.isOff) return undefined;
  return redactor ?? new Redactor();
}

/** The entries as they may leave the program. */
export function exportable(entries: readonly WireEntry[], options: SecretOptions): readonly WireEntry[] {
  return redactorOf(options)?.entries(entries) ?? entries;
}
