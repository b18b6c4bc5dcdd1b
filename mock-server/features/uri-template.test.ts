import fc from "fast-check";
import UriTemplate from "uri-template-lite";
import { expect, it } from "vitest";
import { parseUriTemplate } from "./uri-template.ts";

it.each([
  ["file:///{+path}", "file:///a/b.txt", { path: "a/b.txt" }],
  ["a://x/{id}", "a://x/1/2", undefined],
  ["a://x/{id}", "a://x/", undefined],
  ["a://x/{id}", "a://x/%ZZ", undefined],
  ["a://x.y/{id}", "a://xzy/1", undefined],
  ["a://x{?q,page}", "a://x?page=2&other=1", { page: "2" }],
  ["a://x{?q}", "a://x", {}],
  ["a://x{/parts*}", "a://x/1/2", { parts: "1/2" }],
  ["a://{name}{.type}", "a://notes.md", { name: "notes", type: "md" }],
])("reads %s from %s", (template, uri, variables) => {
  expect(parseUriTemplate(template).match(uri)).toEqual(variables);
});

it("gives back the values that another library expanded", () => {
  const templates = ["a://{x}/b/{y}", "a://h{/x,y}", "a://h/{x,y}", "a://h/{x}{?y}", "a://h{?x}{&y}", "a://h{;x,y}"];
  const value = fc.string({ unit: "grapheme", minLength: 1 });
  const property = fc.property(fc.constantFrom(...templates), value, value, (template, x, y) => {
    expect(parseUriTemplate(template).match(UriTemplate.expand(template, { x, y }))).toEqual({ x, y });
  });
  fc.assert(property, { seed: 1 });
});

it("refuses a URI that would make a backtracking matcher run for ever", () => {
  expect(parseUriTemplate("a://{a}-{b}-{c}-{d}-{e}!").match(`a://${"-".repeat(20_000)}`)).toBeUndefined();
});
