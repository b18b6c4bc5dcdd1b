// What the servers of both SDKs offer. Their `register…` methods take the same arguments.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";

const annotations = { readOnlyHint: true };
const say = (text) => ({ content: [{ type: "text", text }] });

/** `progressOf(context)` gives a call's progress token and the function that sends a notification. */
export function offer(server, { ResourceTemplate, progressOf, promptArguments }) {
  server.registerTool(
    "echo",
    { description: "Returns the message", inputSchema: z.object({ message: z.string() }), annotations },
    ({ message }) => say(message),
  );
  server.registerTool(
    "add",
    {
      description: "Adds two numbers",
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
      annotations,
    },
    ({ a, b }) => ({ ...say(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } }),
  );
  server.registerTool(
    "count",
    {
      description: "Counts, and reports its progress",
      inputSchema: z.object({ to: z.int().default(3), delayMs: z.int().default(10) }),
      annotations,
    },
    async ({ to, delayMs }, context) => {
      const { progressToken, notify } = progressOf(context);
      for (let progress = 1; progress <= to; progress++) {
        if (progressToken !== undefined) {
          await notify({ method: "notifications/progress", params: { progressToken, progress, total: to } });
        }
        await sleep(delayMs);
      }
      return say(`Counted to ${to}`);
    },
  );

  const note = (uri, text) => ({ contents: [{ uri: uri.href, mimeType: "text/plain", text }] });
  server.registerResource("hello", "note://hello", { mimeType: "text/plain" }, (uri) => note(uri, "Hello"));
  server.registerResource(
    "by-name",
    new ResourceTemplate("note://by-name/{name}", { list: undefined }),
    { mimeType: "text/plain" },
    (uri, { name }) => note(uri, `Hello, ${name}`),
  );
  server.registerPrompt(
    "greet",
    { description: "Greets someone", argsSchema: promptArguments({ name: z.string() }) },
    ({ name }) => ({ messages: [{ role: "user", content: { type: "text", text: `Greet ${name}` } }] }),
  );
  return server;
}
