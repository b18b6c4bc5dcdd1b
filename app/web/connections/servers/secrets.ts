// What is left of a server when its secrets are not to be kept.

import { pickBy } from "../../../../protocol/collections/records.ts";
import { isObject, type JsonObject, parseJson, stringifyJson } from "../../../../protocol/json/json.ts";
import { isMask } from "../../../../protocol/secrets/masks.ts";
import { Redactor } from "../../../../protocol/secrets/redact.ts";
import { isPlain } from "../../../../protocol/secrets/secret-names.ts";
import { pageSecrets } from "../../kit/state/secrets.ts";
import { withoutSecrets } from "../auth/settings.ts";
import { joinCommand, splitCommand } from "./command-line.ts";
import { type Pair, type ServerConfig, targetOrNothing, urlOf } from "./config.ts";
import { readSavedServer, type SavedServer } from "./saved-server.ts";

/** What the redactor leaves, with the name that stands before it. */
const MASK = /((?<![\w-])-{0,2}(\w[\w-]*)=)?REDACTED-(\d+)/g;

/** Tells the page of the secrets that the user gave, so that they are masked wherever they turn up. */
export function gatherServerSecrets(config: ServerConfig): void {
  const { headers, env, auth, answers, inputs } = config;
  pageSecrets.addTarget({ headers: Object.fromEntries(headers), env: Object.fromEntries(env) });
  pageSecrets.addTarget(targetOrNothing(config) ?? {});
  pageSecrets.addFillings(answers);
  for (const input of inputs) if (input.password) pageSecrets.add(answers[input.id] ?? input.default);
  pageSecrets.add(auth.token);
  pageSecrets.add(auth.clientSecret);
}

/**
 * The history keeps its masks, which stop a request from being run again as it is. A draft loses the fields that held
 * a secret, and a reply that held one is asked for again.
 */
export function withoutServerSecrets(server: SavedServer): SavedServer {
  const { config, drafts, history, replies } = server;
  gatherServerSecrets(config);
  // A password that is half typed must not become one of the page's secrets.
  const known = parseJson(pageSecrets.finished(stringifyJson({ drafts, history, replies })));
  const masked = readSavedServer({ ...server, ...(new Redactor().value(known) as JsonObject) });
  const keptDrafts = Object.entries(masked.drafts).filter(([key]) => isSafeKey(key));
  const elicitation = pickBy(masked.replies.elicitation, (_, key) => isSafeKey(key));
  return {
    ...masked,
    config: withoutConfigSecrets(config),
    drafts: Object.fromEntries(keptDrafts.map(([key, draft]) => [key, withoutMaskedFields(draft)])),
    replies: { ...masked.replies, elicitation },
  };
}

export function isSafeKey(key: string): boolean {
  return new Redactor().text(pageSecrets.finished(key)) === key;
}

/** A longer text keeps its mask, so that only the secret has to be typed again. */
export function withoutMaskedFields<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutMaskedFields) as Value;
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([, item]) => !(typeof item === "string" && isMask(item)));
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutMaskedFields(item)])) as Value;
}

/** Each secret becomes an `${input:…}` placeholder, so the next connection asks for it. */
export function withoutConfigSecrets(config: ServerConfig): ServerConfig {
  // A secret of an earlier connection may stand here under no telling name.
  const written = [config.address, config.headers, config.env].join("\n");
  const redactor = new Redactor(
    pageSecrets.handOver().filter((secret) => !isPlain(secret) && written.includes(secret)),
  );
  const names = new Map<string, string>();
  function placeholderFor(number: string, wanted: string): string {
    let name = wanted;
    for (let count = 2; (names.get(name) ?? number) !== number; count++) name = `${wanted}-${count}`;
    names.set(name, number);
    return `\${input:${name}}`;
  }
  const inPair = ([name, masked]: Pair): Pair => [
    name,
    masked.replace(MASK, (_, lead = "", __, number) => lead + placeholderFor(number, name.trim())),
  ];
  const inText = (masked: string): string =>
    masked.replace(MASK, (_, lead = "", name = "secret", number) => lead + placeholderFor(number, name));

  const url = urlOf(config.address);
  const words = wordsOf(config.address);
  redactor.addTarget({ ...(url === undefined ? { args: words } : { url }), env: Object.fromEntries(config.env) });
  for (const { id, password } of config.inputs) if (password) redactor.add(config.answers[id]);
  const inputs = config.inputs.map((input) => (input.password ? { ...input, default: "" } : input));
  const kept = { ...config, auth: withoutSecrets(config.auth), answers: {}, inputs };
  kept.headers = redactor.headers(config.headers).map(inPair);
  kept.env = redactor.headers(config.env).map(inPair);
  if (url !== undefined) return { ...kept, address: inText(redactor.url(url)) };
  const masked = redactor.args(words);
  // A command without secrets keeps the quoting that it was typed with.
  if (masked.every((word, index) => word === words[index])) return kept;
  const named = masked.map((word, index) => {
    const option = /^--?([\w-]+)$/.exec(words[index - 1] ?? "")?.[1];
    return option && word.startsWith("REDACTED-") ? inPair([option, word])[1] : inText(word);
  });
  return { ...kept, address: joinCommand(named) };
}

function wordsOf(address: string): string[] {
  try {
    return splitCommand(address);
  } catch {
    return address.split(" ");
  }
}
