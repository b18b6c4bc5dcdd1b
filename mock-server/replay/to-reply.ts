// Says one recorded answer in the shortest way that a mock file has for it.
import { withoutUndefined } from "../../protocol/collections/records.ts";
import { canonicalJson, dig, type JsonObject } from "../../protocol/json/json.ts";
import { escapeTexts } from "../../protocol/patterns/template.ts";
import type { RecordedCall, RecordedStep } from "./recorded.ts";

export function mockReplyOf(call: RecordedCall, listedType: unknown): JsonObject {
  const { result, error, steps } = call;
  const before = escapeTexts(stepsOf(steps));
  if (!result) {
    const [code, message, data] = ["code", "message", "data"].map((key) => dig(error, key));
    return { ...before, error: escapeTexts({ code, message, ...(data !== undefined && { data }) }) };
  }
  // The mock adds these itself, in the revisions that have them.
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, _meta, ...essential } = result;
  const ownMeta = Object.entries(_meta ?? {}).filter(([key]) => !key.startsWith("io.modelcontextprotocol/"));
  const whole = { ...essential, ...(ownMeta.length > 0 && { _meta: Object.fromEntries(ownMeta) }) };
  const short = shortForms(call, whole, listedType).find(
    ([, meaning]) => canonicalJson(meaning) === canonicalJson(whole),
  );
  return { ...before, ...(short ? escapeTexts(withoutUndefined(short[0])) : { result: whole }) };
}

/** Ways of writing the answer, each with the result that it stands for. */
function shortForms(
  { method, params }: RecordedCall,
  result: JsonObject,
  listedType: unknown,
): [JsonObject, JsonObject][] {
  const { content, structuredContent, isError, contents, messages } = result;
  if (method === "tools/call" && Array.isArray(content)) {
    const text = dig(content[0], "text");
    const rest = { structuredContent, isError };
    return [
      [
        { text, ...rest },
        { content: [{ type: "text", text }], ...rest },
      ],
      [
        { content, ...rest },
        { content, ...rest },
      ],
    ];
  }
  if (method === "resources/read" && Array.isArray(contents)) {
    const [text, blob, mimeType = listedType] = ["text", "blob", "mimeType"].map((key) => dig(contents[0], key));
    const written = { text, blob, mimeType: mimeType === listedType ? undefined : mimeType };
    return [[written, { contents: [{ uri: params.uri, mimeType, text, blob }] }]];
  }
  if (!Array.isArray(messages)) return [];
  const text = dig(messages[0], "content", "text");
  return [
    [{ text }, { messages: [{ role: "user", content: { type: "text", text } }] }],
    [{ messages }, { messages }],
  ];
}

function stepsOf(steps: RecordedStep[]): JsonObject {
  const paramsOf = (method: string): JsonObject[] =>
    steps.filter((step) => step.method === method).map((step) => step.params);
  const [progress, logs] = [paramsOf("notifications/progress"), paramsOf("notifications/message")];
  const [[elicit], [sample]] = [paramsOf("elicitation/create"), paramsOf("sampling/createMessage")];
  const prompt = Array.isArray(sample?.messages) ? dig(sample.messages.at(-1), "content", "text") : undefined;
  const messages = progress.map(({ message }) => message);
  return withoutUndefined({
    roots: paramsOf("roots/list").length > 0 || undefined,
    elicit:
      elicit && withoutUndefined({ message: elicit.message, requestedSchema: elicit.requestedSchema, url: elicit.url }),
    sample: prompt && withoutUndefined({ prompt, systemPrompt: sample?.systemPrompt, maxTokens: sample?.maxTokens }),
    logs:
      logs.length > 0 ? logs.map(({ level, logger, data }) => withoutUndefined({ level, logger, data })) : undefined,
    progress:
      progress.length === 0
        ? undefined
        : messages.every((message) => typeof message === "string")
          ? messages
          : progress.length,
  });
}
