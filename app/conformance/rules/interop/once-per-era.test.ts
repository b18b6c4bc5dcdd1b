import { expect, it } from "vitest";
import { findFault } from "../../../../mock-server/faults/registry.ts";
import { checkReference } from "../../matrix.support.ts";

const only = "interop/overlapping-calls";

it("lets a pass stand for the older revisions of its era, and for no other era", async () => {
  const { results } = await checkReference(undefined, "http", { only });
  expect(results.map(({ status }) => status)).toEqual(Array(5).fill("pass"));
  const tried = results.filter(({ message }) => !message?.includes("It held in 2025-11-25"));
  expect(tried.map(({ revision }) => revision)).toEqual(["2025-11-25", "2026-07-28"]);
});

it("tries again in each revision what has failed", async () => {
  const { results } = await checkReference(findFault("forget-overlapped-call"), "stdio", { only, timeoutMs: 300 });
  expect(results.filter(({ rule }) => rule === only).map(({ status }) => status)).toEqual(Array(5).fill("fail"));
});
