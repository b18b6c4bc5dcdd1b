// A placeholder looks a value up by name and does nothing else, so a mock file can't run code.
import { dig, type JsonObject, mapTexts, stringifyJson } from "../json/json.ts";

const PLACEHOLDER = /(\\?)\{\{ *([^\s{}]{1,200}) *\}\}/g;
const ONLY_PLACEHOLDER = /^\{\{ *([^\s{}]{1,200}) *\}\}$/;

/** A value that isn't there leaves no text. `\{{name}}` is the text `{{name}}`. */
export function fillText(text: string, values: JsonObject): string {
  return text.replace(PLACEHOLDER, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    const value = lookUp(values, name) ?? "";
    return typeof value === "string" ? value : stringifyJson(value);
  });
}

/** Fills every text inside `template`. */
export function fillTexts<Template>(template: Template, values: JsonObject): Template {
  return mapTexts(template, (text) => fillText(text, values)) as Template;
}

/** Like `fillTexts`, but a text that is one placeholder becomes that value, of whatever type. */
export function fillData(template: unknown, values: JsonObject): unknown {
  return mapTexts(template, (text) => {
    const name = ONLY_PLACEHOLDER.exec(text)?.[1];
    return name === undefined ? fillText(text, values) : lookUp(values, name);
  });
}

/** The template that gives `value` back unchanged. */
export function escapeTexts<Value>(value: Value): Value {
  return mapTexts(value, (text) => text.replace(PLACEHOLDER, "\\$&")) as Value;
}

export function placeholdersOf(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, escaped, name]) => (escaped || !name ? [] : [name]));
}

/** `name` is a key, or a path such as `lines.0.sku`. */
export function lookUp(values: JsonObject, name: string): unknown {
  if (Object.hasOwn(values, name)) return values[name];
  let value: unknown = values;
  for (const key of name.split(".")) value = Array.isArray(value) ? value[Number(key)] : dig(value, key);
  return value;
}
