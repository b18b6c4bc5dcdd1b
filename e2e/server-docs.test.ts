// The examples in docs/server.md, as one program: type-checked, run, and used by the official SDK's client.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it } from "vitest";
import { examplesOf, examplesProject } from "./support/doc-examples.ts";

/** What the page says of types holds only if these lines are errors. */
const MISTAKES = `
export const mistakes = () =>
  server
    // @ts-expect-error
    .tool("a", { input: z.object({ n: z.number() }) }, ({ n }) => n.trim())
    // @ts-expect-error
    .tool("b", { input: { type: "object", properties: { s: { type: "string" } } } }, ({ s }) => s.trim())
    // @ts-expect-error
    .tool("c", { output: z.object({ n: z.number() }) }, () => ({ structuredContent: { n: "1" } }))
    // @ts-expect-error
    .prompt("d", { arguments: [{ name: "city" }] }, ({ town }) => town);
`;

it("the examples of docs/server.md compile, run and answer", async ({ onTestFinished }) => {
  const run = await examplesProject([examplesOf("server.md").join("\n") + MISTAKES]);
  const program = run(0);
  onTestFinished(() => program.stop());
  const [, url] = await program.waitFor(/^(http\S+)\nok\n\{"jsonrpc":"2.0","id":1,"result":\{\}\}\n/);
  const options = { capabilities: { elicitation: {} }, versionNegotiation: { mode: "auto" } };
  const client = new Client({ name: "reader", version: "1.0.0" }, options);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { city: "Lima" } }));
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["forecast", "book", "simulate"]);
  const textOf = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
  expect(await textOf("forecast", { city: "Oslo" })).toBe('{"celsius":-4}');
  expect(await textOf("book")).toBe("Booked Lima.");
  expect(await textOf("simulate")).toBe("A mild week.");
  expect((await client.readResource({ uri: "weather://stations/Oslo" })).contents[0].text).toBe("Blindern");
  const { messages } = await client.getPrompt({ name: "pack", arguments: { city: "Oslo" } });
  expect(messages[0].content.text).toBe("What should I pack for Oslo?");
});
