// Each example in docs/client.md must compile, and print what its comments say that it prints.
import { expect, test } from "vitest";
import { listen } from "../../mock-server/hosts/node/index.ts";
import { createReferenceServer } from "../../mock-server/reference/index.ts";
import { examplesOf, examplesProject } from "../support/doc-examples.ts";

test("the examples of docs/client.md compile, and print what they say", async ({ onTestFinished }) => {
  const listener = await listen(createReferenceServer(), { port: 0 });
  onTestFinished(() => listener.close());
  const examples = examplesOf("client.md").map((code) => code.replaceAll("http://127.0.0.1:8080/mcp", listener.url));
  const run = await examplesProject(examples);
  expect(examples.length).toBeGreaterThan(0);
  for (const [index, code] of examples.entries()) {
    const stdout = Array.from(code.matchAll(/^console\.log.* \/\/ (.*\n)/gm), ([, line]) => line).join("");
    expect(await run(index).exited).toEqual({ code: 0, stdout, stderr: "" });
  }
});
