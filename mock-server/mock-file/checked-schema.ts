// What the shape of a mock file cannot say: that a server takes each item, and that arguments are spelt as declared.

import type { z } from "zod";
import type { ValuePath } from "../../protocol/data-file/syntax.ts";
import { dig, isObject } from "../../protocol/json/json.ts";
import { LIST_KINDS, LISTS } from "../../protocol/mcp/messages.ts";
import { placeholdersOf } from "../../protocol/patterns/template.ts";
import { closest } from "../../protocol/text/suggest.ts";
import { parseUriTemplate } from "../features/uri-template.ts";
import { createServer } from "../server.ts";
import { addItem } from "./items.ts";
import { type MockFile, type MockItem, mockFileShape } from "./schema.ts";

export const mockFileSchema: z.ZodType<MockFile> = mockFileShape.superRefine((mock, context) => {
  const complain = (path: ValuePath, message: string): void =>
    context.addIssue({ code: "custom", path: [...path], message });
  // Whatever a server would refuse is found here, where it has a line, and before a running mock is touched.
  const trial = createServer({ name: "trial", version: "0" });
  for (const kind of LIST_KINDS) {
    for (const [index, entry] of mock[kind].entries()) {
      try {
        addItem(trial, kind, entry);
      } catch (error) {
        complain([kind, index, LISTS[kind].identity], (error as Error).message);
        continue;
      }
      for (const [path, message] of misspeltArguments(entry)) complain([kind, index, ...path], message);
    }
  }
});

/** Only near misses: an argument that isn't declared may still be sent. */
function* misspeltArguments(entry: MockItem): Generator<[ValuePath, string]> {
  const declared = argumentNames(entry);
  function* check(word: string, path: ValuePath): Generator<[ValuePath, string]> {
    const [first = ""] = word.split(".");
    const meant = declared.includes(word) || declared.includes(first) ? undefined : closest(first, declared);
    if (meant && !word.startsWith("$")) yield [path, `There is no argument "${first}". Did you mean "${meant}"?`];
  }
  function* walk(value: unknown, path: ValuePath): Generator<[ValuePath, string]> {
    if (typeof value === "string") for (const word of placeholdersOf(value)) yield* check(word, path);
    if (typeof value !== "object" || value === null) return;
    for (const [key, inner] of Object.entries(value)) {
      const below = [...path, Array.isArray(value) ? Number(key) : key];
      if (key === "when" && path.length === 2)
        for (const word of Object.keys(inner)) yield* check(word, [...below, word]);
      else if (key !== "result" && key !== "recorded") yield* walk(inner, below);
    }
  }
  if (declared.length === 0) return;
  for (const key of ["text", "content", "structuredContent", "messages", "responses"])
    yield* walk(dig(entry, key), [key]);
}

function argumentNames(entry: MockItem): string[] {
  if ("uriTemplate" in entry) return parseUriTemplate(entry.uriTemplate).variables;
  if ("arguments" in entry) return entry.arguments?.map((argument) => argument.name) ?? [];
  const properties = dig(entry, "inputSchema", "properties");
  return isObject(properties) ? Object.keys(properties) : [];
}
