// Hosts whose entries name the variables to pass on under keys of their own.
import { dig, type JsonObject, listOf, objectAt } from "../../../protocol/json/json.ts";
import type { Target } from "../options.ts";
import { asLiteral, configPlaceholdersOf, mapPlaceholders, mapStrings, variableIn } from "./placeholders.ts";

export interface NamedVariables {
  read(entry: JsonObject, target: Target): Target;
  /** Those keys, and the target without what they now say. */
  write(target: Target): { keys: JsonObject; rest: Target };
}

export const CODEX_VARIABLES: NamedVariables = {
  read(entry, target) {
    if (!("url" in target)) return withEnv(target, entry.env_vars, "optional:");
    const named = Object.entries(objectAt(entry.env_http_headers));
    const token = entry.bearer_token_env_var;
    const headers = {
      ...target.headers,
      ...Object.fromEntries(named.map(([header, variable]) => [header, `\${optional:${variable}}`])),
      ...(typeof token === "string" && { Authorization: `Bearer \${${token}}` }),
    };
    return Object.keys(headers).length > 0 ? { ...target, headers } : target;
  },
  write(target) {
    if (!("url" in target)) return passEnv(target, "env_vars");
    const [named, headers]: [JsonObject, Record<string, string>] = [{}, {}];
    let token: string | undefined;
    for (const [header, value] of Object.entries(target.headers ?? {})) {
      const bearer = /^authorization$/i.test(header) && value.startsWith("Bearer ") && variableIn(value.slice(7));
      if (bearer) token = bearer;
      else if (variableIn(value)) named[header] = variableIn(value);
      else headers[header] = value;
    }
    return { keys: { bearer_token_env_var: token, env_http_headers: named }, rest: { ...target, headers } };
  },
};

export const GOOSE_VARIABLES: NamedVariables = {
  read(entry, target) {
    if (!("url" in target)) return withEnv(target, entry.env_keys, "");
    return mapStrings(target, (text) =>
      mapPlaceholders(text, ({ variable = "", written }) => {
        const value = dig(entry, "envs", variable);
        return typeof value === "string" ? asLiteral(value) : written;
      }),
    );
  },
  write: (target) =>
    "url" in target
      ? { keys: { env_keys: configPlaceholdersOf(target).variables }, rest: target }
      : passEnv(target, "env_keys"),
};

type Command = Exclude<Target, { url: string }>;

function withEnv(target: Command, list: unknown, prefix: string): Target {
  const names = listOf(list).map((each) => dig(each, "name") ?? each);
  const passed = Object.fromEntries(names.map((name) => [name, `\${${prefix}${name}}`]));
  return names.length > 0 ? { ...target, env: { ...passed, ...target.env } } : target;
}

function passEnv(target: Command, key: string): { keys: JsonObject; rest: Target } {
  const all = Object.entries(target.env ?? {});
  const passed = all.filter(([name, value]) => variableIn(value) === name).map(([name]) => name);
  const env = Object.fromEntries(all.filter(([name]) => !passed.includes(name)));
  return { keys: { [key]: passed }, rest: { ...target, env } };
}
