// What is left of a server when its secrets are not to be kept.
import { isObject } from "../../../protocol/json.ts";
import { isSecretName, Redactor, secretsOf } from "../../../protocol/redact.ts";
import type { Target } from "../../client/options.ts";
import { withoutSecrets } from "../auth/settings.ts";
import { type Pair, type ServerConfig, settingsOf, targetOf } from "./config.ts";
import { readSavedServer, type SavedServer } from "./saved-server.ts";

const MASK = /REDACTED-(\d+)/g;

/** The secrets that the user gave, to be masked wherever they turn up. */
export function knownSecrets(config: ServerConfig): string[] {
  const { headers, env, auth, answers, inputs } = config;
  const plain = inputs.filter((input) => !input.password).map((input) => input.id);
  return [
    ...secretsOf({ headers: Object.fromEntries(headers), env: Object.fromEntries(env) }),
    ...secretsOf(targetOrNothing(config) ?? {}),
    ...Object.entries(answers).flatMap(([id, answer]) => (plain.includes(id) ? [] : answer)),
    auth.token ?? "",
    auth.clientSecret ?? "",
  ].filter((secret) => secret !== "" && !secret.includes("${"));
}

/** Each secret of the config becomes an `${input:…}` placeholder, so the next connection asks for it. */
export function withoutServerSecrets(server: SavedServer): SavedServer {
  const { config, drafts, history, replies } = server;
  const known = knownSecrets(config);
  const redactor = new Redactor(known);
  const scrubbed = readSavedServer({
    ...server,
    drafts: scrub(drafts, redactor),
    history: scrub(history, redactor),
    replies: scrub(replies, redactor),
  });
  const pairs = (list: Pair[], masked: (pair: Pair) => string | undefined): Pair[] =>
    list.map(([name, value]) => [name, askFor(value, masked([name, value]) ?? "", name)]);
  const target = targetOrNothing(config);
  const maskedAddress = target ? settingsOf(redactor.target(target)).address : "";
  const hasSecret = known.some((secret) => config.address.includes(secret)) || maskedAddress.search(MASK) !== -1;
  return {
    ...scrubbed,
    config: {
      ...config,
      address: hasSecret ? askFor(config.address, maskedAddress) : config.address,
      headers: pairs(config.headers, (pair) => redactor.headers([pair])[0]?.[1]),
      env: pairs(
        envOf(config, hasSecret ? target : undefined),
        ([name, value]) => redactor.env({ [name]: value })[name],
      ),
      auth: withoutSecrets(config.auth),
      answers: {},
    },
  };
}

/** A command that is rewritten loses its leading `NAME=value` words, so they move into the environment. */
function envOf(config: ServerConfig, rewritten: Target | undefined): Pair[] {
  return rewritten && "command" in rewritten ? Object.entries(rewritten.env ?? {}) : config.env;
}

function askFor(text: string, masked: string, name?: string): string {
  // A placeholder stands where the secret would, so there is nothing to hide.
  if (name !== undefined && /^(\w+ )?\$\{[^}]*\}$/.test(text)) return text;
  return masked.replace(MASK, (_, number) => `\${input:${name?.trim() ?? `secret-${number}`}}`);
}

function scrub(value: unknown, redactor: Redactor): unknown {
  if (typeof value === "string") return redactor.text(value);
  if (Array.isArray(value)) return value.map((item) => scrub(item, redactor));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key, item]) => !(typeof item === "string" && isSecretName(key)));
  return Object.fromEntries(kept.map(([key, item]) => [key, scrub(item, redactor)]));
}

function targetOrNothing(config: ServerConfig): Target | undefined {
  try {
    return targetOf(config);
  } catch {
    return undefined;
  }
}
