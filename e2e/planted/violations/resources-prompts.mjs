import { Refusal } from "../correct/setup.mjs";
import { after, before, drop, plant, set } from "./plant.mjs";

export default [
  plant(
    "declared-resources-not-listed",
    "2026-07-28 http must server/resources",
    "resources is declared, but resources/list is an unknown method.",
    before("resources/list", () => {
      throw new Refusal("method", -32601, "Method not found", { status: 404 });
    }),
  ),
  plant(
    "resource-uri-is-a-path",
    "2025-06-18 stdio must server/resources",
    "A listed resource has a bare path with a space as its URI.",
    after(
      "resources/list",
      ({ resources, nextCursor }) => nextCursor || resources.push({ uri: "docs/my notes.txt", name: "notes" }),
    ),
  ),
  plant(
    "resource-lacks-name",
    "2024-11-05 sse must server/resources",
    "The resource on the last page has no name.",
    after("resources/list", ({ resources, nextCursor }) => nextCursor || drop(resources[0], "name")),
  ),
  plant(
    "template-malformed",
    "2025-03-26 http must server/resources",
    "A URI template has an unclosed brace.",
    after("resources/templates/list", ({ resourceTemplates }) =>
      set(resourceTemplates[0], { uriTemplate: "notes://days/{day" }),
    ),
  ),
  plant(
    "blob-not-base64",
    "2025-11-25 http must server/resources",
    "A binary resource's blob holds raw bytes, not Base64.",
    after("resources/read", ({ contents: [item] }) => item.blob && set(item, { blob: atob(item.blob) })),
  ),
  plant(
    "contents-lack-uri",
    "2025-03-26 stdio must server/resources",
    "The contents of a read resource have no uri.",
    after("resources/read", ({ contents }) => drop(contents[0], "uri")),
  ),
  plant(
    "priority-out-of-range",
    "2025-06-18 http must server/resources",
    "A resource's priority is 5, beyond 0 to 1.",
    after("resources/list", ({ resources }) => set(resources[1]?.annotations, { priority: 5 })),
  ),
  plant(
    "not-found-wrong-code",
    "2024-11-05 stdio should server/resources",
    "An unknown resource gets -32603, not -32002.",
    { codes: { resource: -32603 } },
  ),
  plant(
    "not-found-retired-code",
    "2026-07-28 stdio must server/resources",
    "An unknown resource gets the retired -32002, not -32602.",
    { codes: { resource: -32002 } },
  ),
  plant(
    "not-found-is-empty",
    "2026-07-28 http must server/resources",
    "An unknown resource gets an empty contents list.",
    { instead: { resource: { contents: [] } } },
  ),
  plant(
    "declared-subscribe-unknown",
    "2025-11-25 stdio must server/resources",
    "subscribe is declared, but resources/subscribe is an unknown method.",
    before("resources/subscribe", () => {
      throw new Refusal("method", -32601, "Method not found");
    }),
  ),
  plant(
    "prompts-not-declared",
    "2026-07-28 stdio must server/prompts",
    "Prompts are served without the prompts capability.",
    after("server/discover", ({ capabilities }) => drop(capabilities, "prompts")),
  ),
  plant(
    "prompt-role-system",
    "2024-11-05 sse must server/prompts",
    "A prompt message has the role system.",
    after(
      "prompts/get",
      ({ messages }, { params }) => params.name === "review" && set(messages[0], { role: "system" }),
    ),
  ),
  plant(
    "prompt-image-mime-invalid",
    "2025-06-18 stdio must server/prompts",
    'A prompt\'s image has "png" as its MIME type.',
    after(
      "prompts/get",
      ({ messages: [{ content }] }) => content.type === "image" && set(content, { mimeType: "png" }),
    ),
  ),
  plant(
    "prompt-resource-lacks-mime",
    "2025-11-25 http must server/prompts",
    "A resource embedded in a prompt has no MIME type.",
    after("prompts/get", ({ messages }) => messages[1] && drop(messages[1].content.resource, "mimeType")),
  ),
  plant(
    "unknown-prompt-wrong-code",
    "2025-03-26 stdio should server/prompts",
    "An unknown prompt gets -32601, not -32602.",
    { codes: { prompt: -32601 } },
  ),
  plant(
    "prompt-argument-unchecked",
    "2025-06-18 http should server/prompts",
    "A prompt is filled in without its required argument.",
    { skip: "prompt argument" },
  ),
];
