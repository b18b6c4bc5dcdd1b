import { expect, test } from "vitest";
import { compareTools } from "./tool-changes.ts";

const tool = (name: string, inputSchema = {}) => ({ name, inputSchema });

test("names what was added, removed and changed", () => {
  const [before, after] = [tool("b", { required: ["x"] }), tool("b", { required: ["x", "y"] })];
  expect(compareTools([tool("a"), before, tool("c")], [after, tool("c"), tool("d")])).toEqual({
    added: ["d"],
    removed: ["a"],
    changed: [{ name: "b", before, after }],
  });
});

test("another order of tools or of keys is no change", () => {
  expect(compareTools([tool("a", { x: 1, y: 2 }), tool("b")], [tool("b"), tool("a", { y: 2, x: 1 })])).toBeUndefined();
});
