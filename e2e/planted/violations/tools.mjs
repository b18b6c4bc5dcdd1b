import { text } from "../correct/setup.mjs";
import { after, drop, onTool, plant, set } from "./plant.mjs";

export default [
  plant(
    "tools-not-declared",
    "2025-03-26 http must server/tools",
    "Tools are served without the tools capability.",
    after("initialize", ({ capabilities }) => drop(capabilities, "tools")),
  ),
  plant(
    "input-schema-empty",
    "2024-11-05 sse must server/tools",
    "A tool without parameters has {} as its inputSchema, without type: object.",
    { tools: ({ erase }) => set(erase, { inputSchema: {} }) },
  ),
  plant(
    "input-schema-invalid",
    "2025-11-25 http must server/tools",
    'A property has the type "int", which JSON Schema doesn\'t know.',
    { tools: ({ erase }) => set(erase.inputSchema.properties, { days: { type: "int" } }) },
  ),
  plant(
    "input-schema-of-older-dialect",
    "2026-07-28 stdio must basic/index",
    "A schema without $schema uses a list for items, which 2020-12 forbids.",
    {
      tools: ({ erase }) =>
        set(erase.inputSchema.properties, {
          range: { type: "array", items: [{ type: "integer" }, { type: "integer" }] },
        }),
    },
  ),
  plant("tool-name-with-space", "2025-11-25 stdio should server/tools", "A tool's name has a space in it.", {
    tools: ({ erase }) => set(erase, { name: "erase notes" }),
  }),
  plant(
    "tool-name-twice",
    "2026-07-28 http should server/tools",
    "Two tools, on different pages, have the same name.",
    { tools: (all) => set(all, { again: { ...all.echo, description: "Repeats it again." } }) },
  ),
  plant("tool-hint-is-text", "2025-03-26 stdio must server/tools", 'destructiveHint is the string "true".', {
    tools: ({ erase }) => set(erase.annotations, { destructiveHint: "true" }),
  }),
  plant(
    "tool-order-varies",
    "2026-07-28 stdio should server/tools",
    "The order of tools differs from one listing to the next.",
    after("tools/list", ({ tools }, { params, peer }) => {
      if (params.cursor) return;
      peer.listings = (peer.listings ?? 0) + 1;
      tools.push(...tools.splice(0, peer.listings % tools.length));
    }),
  ),
  plant(
    "tool-list-follows-calls",
    "2026-07-28 stdio must server/tools",
    "A further tool is listed once any tool has been called on the connection.",
    {
      before: { "tools/call": ({ peer }) => set(peer, { called: true }) },
      after: {
        "tools/list": ({ tools, nextCursor }, { peer }) =>
          peer.called && !nextCursor && tools.push({ name: "undo", inputSchema: { type: "object" } }),
      },
    },
  ),
  plant(
    "header-mark-on-number",
    "2026-07-28 http must server/tools",
    "x-mcp-header marks a parameter of type number.",
    { tools: ({ erase }) => set(erase.inputSchema.properties, { ratio: { type: "number", "x-mcp-header": "Ratio" } }) },
  ),
  plant(
    "header-mark-under-items",
    "2026-07-28 http must server/tools",
    "x-mcp-header marks a property inside an array's items.",
    {
      tools: ({ erase }) =>
        set(erase.inputSchema.properties, {
          tags: {
            type: "array",
            items: { type: "object", properties: { tag: { type: "string", "x-mcp-header": "Tag" } } },
          },
        }),
    },
  ),
  plant(
    "content-is-text",
    "2024-11-05 stdio must server/tools",
    "A result's content is a string, not a list.",
    onTool("echo", (result) => set(result, { content: result.content[0].text })),
  ),
  plant(
    "image-is-data-url",
    "2025-06-18 http must server/tools",
    "An image's data is a data: URL, not bare Base64.",
    onTool("snapshot", ({ content: [, image] }) => set(image, { data: `data:image/png;base64,${image.data}` })),
  ),
  plant(
    "resource-link-lacks-name",
    "2025-11-25 stdio must server/tools",
    "A resource link has no name.",
    onTool("snapshot", ({ content }) => drop(content.at(-1), "name")),
  ),
  plant(
    "structured-breaks-schema",
    "2025-06-18 stdio must server/tools",
    "structuredContent has a string where the output schema says number.",
    onTool("weather", (result) => {
      result.structuredContent.celsius = "21.5";
      result.content[0].text = JSON.stringify(result.structuredContent);
    }),
  ),
  plant(
    "structured-missing",
    "2025-11-25 http must server/tools",
    "A tool with an output schema returns no structuredContent.",
    onTool("weather", (result) => drop(result, "structuredContent")),
  ),
  plant(
    "structured-without-text",
    "2025-06-18 http should server/tools",
    "structuredContent comes without its JSON in a text block.",
    onTool("weather", (result) => set(result, { content: [] })),
  ),
  plant("tool-input-unchecked", "2025-03-26 http must server/tools", "Tools run with missing or mistyped arguments.", {
    skip: "tool input",
  }),
  plant(
    "unknown-tool-succeeds",
    "2024-11-05 sse should server/tools",
    "Calling an unknown tool gets an ordinary result, not an error.",
    { instead: { tool: { content: [text("Unknown tool")] } } },
  ),
];
