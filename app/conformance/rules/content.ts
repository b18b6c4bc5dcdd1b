// What a schema's types can't say: that a string is base64, a URI, a media type or a time.
import { dig, isObject, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { since } from "../../../protocol/mcp/revisions.ts";
import type { WireMessage } from "../../../protocol/wire/traffic.ts";
import { nameOfMessage, textOf } from "../../driver/describe.ts";
import type { Failure } from "../outcome.ts";
import { fail, lowered, type Outcome, pass, worstOf } from "../outcome.ts";
import { objectsIn } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import { templateProblem, uriProblem } from "../uris.ts";
import { breaksCall } from "./grounds.ts";
import { aboutListed } from "./shared.ts";

/** An object in a message, by the part that it plays. */
interface Part {
  role: "body" | "item" | "resource" | "block" | "contents";
  value: JsonObject;
  path: string;
}

const LISTED = {
  tools: "item",
  prompts: "item",
  resources: "resource",
  resourceTemplates: "resource",
  contents: "contents",
} as const;
const META_KEY =
  /^(?:[a-z](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z](?:[a-z0-9-]*[a-z0-9])?)*\/)?(?:[a-z0-9](?:[\w.-]*[a-z0-9])?)?$/i;
const MEDIA_TYPE = /^[\w!#$&^.+-]+\/[\w!#$&^.+*-]+\s*(?:;.*)?$/;
const ISO_TIME = /^\d{4}-?\d\d-?\d\d(?:[T ]\d\d(?::?\d\d(?::?\d\d(?:[.,]\d+)?)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** The one form of ISO 8601 that the official clients take. */
const WHOLE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/;
const TRACE_PARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(?:-.*)?$/;

/** By the value and not its message, which lives on in a tap after its payload has been let go. */
const found = new WeakMap<object, Part[]>();

export function isMetaKey(key: string): boolean {
  return key.length < 1000 && META_KEY.test(key);
}

export function isIsoTime(text: string): boolean {
  return ISO_TIME.test(text);
}

function partsOf(message: WireMessage): Part[] {
  if (!isObject(message.value)) return [];
  let parts = found.get(message.value);
  if (parts) return parts;
  parts = [];
  found.set(message.value, parts);
  const add = (role: Part["role"], value: unknown, path: string): void => {
    if (Array.isArray(value))
      value.forEach((each, index) => void (Array.isArray(each) || add(role, each, `${path}/${index}`)));
    if (!isObject(value)) return;
    parts.push({ role: role === "block" && value.type === "resource_link" ? "resource" : role, value, path });
    if (role === "block" && value.type === "resource") add("contents", value.resource, `${path}/resource`);
  };
  const key = message.kind === "result" ? "result" : "params";
  const body = dig(message.value, key);
  add("body", body, `/${key}`);
  // A method of the server's own may use the same words for other things.
  const method = message.method ?? message.call?.method ?? "";
  if (!isObject(body) || !/^(tools|resources|prompts|sampling|tasks|server)\/|^initialize$/.test(method)) return parts;
  for (const [name, role] of Object.entries(LISTED))
    if (Array.isArray(body[name])) add(role, body[name], `/${key}/${name}`);
  add("item", body.serverInfo ?? dig(body, "_meta", META.serverInfo), `/${key}/serverInfo`);
  add("block", body.content, `/${key}/content`);
  objectsIn(body.messages).forEach(
    (each, index) => void add("block", each.content, `/${key}/messages/${index}/content`),
  );
  return parts;
}

/**
 * `complain` gives a clause that follows the part's path, `true` for a part that is fine, or nothing. `weigh` gives the
 * failure its harm, or a lower level.
 */
function partRule(
  expected: string,
  complain: (part: Part, message: WireMessage, context: Context) => string | boolean | undefined,
  definition: Parameters<typeof rule>[0],
  weigh = (failure: Failure, _part: Part, _message: WireMessage): Failure => failure,
): Rule {
  return rule({
    ...definition,
    onMessage(message, context): Outcome {
      return worstOf(
        partsOf(message).map((part) => {
          const complaint = complain(part, message, context);
          if (typeof complaint !== "string") return complaint ? pass : undefined;
          const failure = fail(
            `In ${nameOfMessage(message)}, ${part.path}${complaint}.`,
            expected,
            `${part.path}${complaint}`,
          );
          return aboutListed(weigh(failure, part, message), message.call, part.path);
        }),
      );
    },
  });
}

function isMedia({ role, value }: Part): boolean {
  return role === "block" && (value.type === "image" || value.type === "audio");
}

/** Tests a field that is a string. Any other type is for the schema's rule to report. */
function field(
  { value }: Part,
  key: string,
  problem: (text: string) => string | false | undefined,
): string | true | undefined {
  const text = value[key];
  if (typeof text !== "string") return undefined;
  const why = problem(text);
  return why ? `/${key} is ${briefly(text)}, which ${why}` : true;
}

function base64Problem(text: string): string | false {
  const bare = text.replace(/\r?\n/g, "");
  const digits = bare.replace(/==?$/, "");
  const isValid =
    !/[^A-Za-z0-9+/]/.test(digits) && digits.length % 4 !== 1 && (digits === bare || bare.length % 4 === 0);
  return !isValid && (text.startsWith("data:") ? "is a data URL, not bare base64" : "is not base64");
}

/** As the official clients test it, which lets spaces pass. */
function isDecodable(text: string): boolean {
  return !base64Problem(text.replace(/[\t\n\f\r ]/g, ""));
}

export const CONTENT_RULES: Rule[] = [
  partRule(
    "base64",
    (part) =>
      (isMedia(part) || part.role === "contents") && field(part, isMedia(part) ? "data" : "blob", base64Problem),
    {
      id: "content/base64",
      title: "Binary data is base64",
      level: "must",
      spec: "server/resources#security-considerations",
      fix: "Encode `data` and `blob` as standard base64, with no `data:` prefix.",
      faults: ["data-url-as-base64"],
    },
    (failure, { value }, { call }) =>
      isDecodable(textOf(value.data ?? value.blob)) ? failure : breaksCall(failure, call),
  ),
  partRule(
    "a media type",
    (part) =>
      (isMedia(part) || part.role === "contents" || part.role === "resource") &&
      field(part, "mimeType", (type) => !MEDIA_TYPE.test(type) && "is not type/subtype"),
    {
      id: "content/media-type",
      title: "A `mimeType` is a media type",
      level: "must",
      spec: "server/prompts#image-content",
      fix: "Give a whole media type, such as `image/png`.",
      faults: ["bare-media-type"],
    },
    // Only the page on prompts has a MUST.
    (failure, _, { call }) => (call?.method === "prompts/get" ? failure : lowered(failure, "advice")),
  ),
  partRule(
    "a URI",
    (part, { call }) =>
      (part.role === "resource" || part.role === "contents") &&
      part.value.uri !== call?.params?.uri &&
      field(part, "uri", uriProblem),
    {
      id: "resources/valid-uri",
      title: "A resource's `uri` is a URI",
      level: "must",
      spec: "server/resources#common-uri-schemes",
      fix: "Give each resource a scheme, such as `file:`, and percent-encode spaces and the like.",
      faults: ["relative-resource-uri"],
    },
  ),
  partRule("a URI template", (part) => part.role === "resource" && field(part, "uriTemplate", templateProblem), {
    id: "resources/valid-template",
    title: "A `uriTemplate` follows RFC 6570",
    level: "advice",
    spec: "server/resources#resource-templates",
    fix: "Write variables as `{name}`, with letters, digits and `_`, and close every brace.",
    faults: ["unclosed-template"],
  }),
  partRule(
    "text or blob",
    ({ role, value }) =>
      role === "contents" &&
      (typeof value.text !== "string" || typeof value.blob !== "string" || " has both text and blob"),
    {
      id: "resources/text-or-blob",
      title: "Contents are text or binary, not both",
      level: "advice",
      spec: "server/resources#resource-contents",
      fix: "Send `text` or `blob`. Clients differ in which of the two they would read.",
      faults: ["text-and-blob"],
    },
  ),
  partRule(
    "a mimeType",
    ({ role, value }, { call }) =>
      role === "contents" && call?.method === "prompts/get" && (value.mimeType !== undefined || " has no mimeType"),
    {
      id: "prompts/embedded-media-type",
      title: "A resource in a prompt names its media type",
      level: "must",
      spec: "server/prompts#embedded-resources",
      fix: "Add `mimeType` to the embedded resource.",
      faults: ["embedded-without-media-type"],
      needs: "prompts",
    },
  ),
  partRule(
    "the resources capability",
    ({ role, value }, { call }, { conversation: { serverCapabilities } }) =>
      role === "block" &&
      value.type === "resource" &&
      call?.method === "tools/call" &&
      serverCapabilities !== undefined &&
      (declares(serverCapabilities, "resources") ||
        " is an embedded resource, but the server doesn't declare resources"),
    {
      id: "tools/embedding-needs-resources",
      title: "A server that embeds resources offers resources",
      level: "should",
      revisions: since("2025-06-18"),
      spec: "server/tools#embedded-resources",
      fix: "Implement the `resources` capability, or return the content as text.",
      faults: ["embed-without-resources"],
      needs: "tools",
    },
  ),
  partRule(
    "an ISO 8601 time with its zone",
    ({ value: { annotations }, role }) => {
      const time = role !== "item" && role !== "body" && dig(annotations, "lastModified");
      return typeof time === "string" && (WHOLE_TIME.test(time) || `/annotations/lastModified is ${briefly(time)}`);
    },
    {
      id: "content/last-modified",
      title: "`lastModified` is an ISO 8601 time with its zone",
      level: "should",
      revisions: since("2025-06-18"),
      spec: "server/resources#annotations",
      fix: "Write it like `2025-01-12T15:00:58Z`.",
      faults: ["local-date-format"],
    },
    (failure, { value }, { call }) =>
      breaksCall(
        isIsoTime(textOf(dig(value, "annotations", "lastModified"))) ? lowered(failure, "advice") : failure,
        call,
      ),
  ),
  partRule(
    "an https or data URI",
    ({ value, role }) => {
      const sources = role === "body" ? [] : objectsIn(value.icons).map(({ src }) => src);
      const bad = sources.find((src) => typeof src === "string" && !/^(https:\/\/|data:)/i.test(src));
      return sources.length > 0 && (bad === undefined || ` has an icon at ${briefly(bad)}`);
    },
    {
      id: "content/icon-source",
      title: "An icon is at an https address or in a data URI",
      // The MUST binds clients.
      level: "advice",
      revisions: since("2025-11-25"),
      spec: "basic#icons",
      fix: "Use an `https:` or `data:` URI. Clients have to reject any other kind.",
      faults: ["file-icon"],
    },
  ),
  partRule(
    "an optional prefix such as com.example/, then a name that begins and ends with a letter or digit",
    ({ value: { _meta } }, _, { revision }) => {
      if (!isObject(_meta)) return undefined;
      const bad = Object.keys(_meta).find((key) => !isMetaKey(key));
      const trace = since("2026-07-28").includes(revision) ? _meta.traceparent : undefined;
      if (trace !== undefined && !TRACE_PARENT.test(textOf(trace)))
        return `/_meta/traceparent is ${briefly(trace)}, not a W3C trace context`;
      return bad === undefined || `/_meta has the key ${briefly(bad)}`;
    },
    {
      id: "meta/key-format",
      title: "Keys in `_meta` are well-formed",
      level: "must",
      revisions: since("2025-06-18"),
      spec: "basic#meta",
      fix: "Name keys like `com.example/trace-id`: dotted labels and a slash, then letters and digits with `-`, `_` or `.` between.",
      faults: ["malformed-meta-key"],
    },
  ),
];
