import { expect, test } from "vitest";
import { headerParamsOf } from "./routing-headers.ts";

test.each([
  ["string", true],
  [["integer", "null"], true],
  ["null", false],
  [["null"], false],
  ["number", false],
  [undefined, false],
])("a property of the type %j may be mirrored in a header: %s", (type, isAllowed) => {
  const { params, problems } = headerParamsOf({ properties: { value: { type, "x-mcp-header": "Value" } } });
  expect([params.length, problems.length]).toEqual(isAllowed ? [1, 0] : [0, 1]);
});
