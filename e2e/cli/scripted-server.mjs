// A stdio server that answers with fixed text, so that a test sees exactly what the command line sends and prints.
import { createInterface } from "node:readline";

const properties = {
  pin: { type: "string" },
  note: { type: "string" },
  tag: { type: "string" },
  prefix: { type: "string" },
  count: { type: "integer" },
  order: { type: "integer" },
};
const inputSchema = { type: "object", properties };
const outputSchema = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };
const say = (text) => JSON.stringify({ content: [{ type: "text", text }] });

const TOOLS = {
  wire: (line) => say(line),
  setting: () => say(JSON.stringify({ key: process.env.K, args: process.argv.slice(2), cwd: process.cwd() })),
  order: () => '{"content":[],"structuredContent":{"order":9007199254740995},"unknown":true}',
  total: () => '{"content":[],"structuredContent":{"total":"9"}}',
  mixed: () =>
    '{"content":[{"type":"text","text":"hi\\u001b[2J"},{"type":"resource_link","uri":"shop:1","name":"n"},{"type":"chart"}]}',
  fail: () => '{"content":[{"type":"text","text":"Out of stock"}],"isError":true}',
  crash() {
    console.error("Segmentation fault");
    process.exit(139);
  },
  hang() {
    console.error(`pid ${process.pid}`);
    setInterval(() => {}, 1000);
  },
};

if (process.env.BANNER) process.stdout.write("\n> shop@1.0.0 start\nloaded 3 settings\n");

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = (rest) => console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${rest}}`);
  if (id === undefined) continue;
  if (method === "initialize") {
    answer(
      '"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}',
    );
  } else if (method === "tools/list") {
    const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema, ...(name === "total" && { outputSchema }) }));
    const page = params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "more" };
    answer(`"result":${JSON.stringify(page)}`);
  } else if (method === "tools/call" && Object.hasOwn(TOOLS, params.name)) {
    const result = TOOLS[params.name](line);
    if (result) answer(`"result":${result}`);
  } else answer('"error":{"code":-32601,"message":"Not here","extra":1}');
}
