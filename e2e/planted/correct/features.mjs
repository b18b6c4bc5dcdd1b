import { does, isObject, modern, Refusal, refuse, since, text } from "./setup.mjs";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
export const CLOCK = "notes://clock";
export const README = { uri: "notes://readme", mimeType: "text/plain", text: "Café notes." };

const RESOURCES = [
  { uri: CLOCK, name: "clock", description: "Changes several times a second.", mimeType: "text/plain" },
  { uri: README.uri, name: "readme", mimeType: "text/plain", annotations: { audience: ["user"], priority: 0.5 } },
  { uri: "notes://logo", name: "logo", mimeType: "image/png" },
];
const TEMPLATES = [{ uriTemplate: "notes://days/{day}", name: "day", mimeType: "text/plain" }];
const PROMPTS = [
  { name: "review", description: "Reviews code.", arguments: [{ name: "language", required: true }] },
  { name: "greet", description: "Says hello." },
  { name: "describe", description: "Describes the logo and the notes." },
];

const cursorAt = (key, start) => Buffer.from(`${key}:${start}`).toString("base64url");

export function page(key, items, cursor, size = 2) {
  const start = cursor === undefined ? 0 : items.findIndex((_, index) => cursorAt(key, index) === cursor);
  if (start < 0 && does(`cursor of ${key}`)) refuse("cursor", "Invalid cursor");
  const from = Math.max(start, 0);
  const nextCursor = from + size < items.length ? cursorAt(key, from + size) : undefined;
  return { [key]: items.slice(from, from + size), nextCursor };
}

function read(uri) {
  if (typeof uri !== "string") refuse("uri", "uri must be a string");
  if (uri === README.uri) return README;
  if (uri === CLOCK) return { uri, mimeType: "text/plain", text: new Date().toISOString() };
  if (uri === "notes://logo") return { uri, mimeType: "image/png", blob: PNG };
  if (/^notes:\/\/days\/(mon|tues)day$/.test(uri)) return { uri, mimeType: "text/plain", text: "Nothing planned." };
  throw new Refusal("resource", modern ? -32602 : -32002, "Resource not found", { data: { uri } });
}

function getPrompt({ name, arguments: given = {} }) {
  if (!PROMPTS.some((prompt) => prompt.name === name)) refuse("prompt", "Unknown prompt");
  if (!isObject(given) || Object.values(given).some((value) => typeof value !== "string")) {
    refuse("prompt argument type", "Arguments must be strings");
  }
  if (name === "review" && given.language === undefined && does("prompt argument")) {
    refuse("prompt argument", "Missing argument: language");
  }
  const contents = {
    review: [text(`Review this ${given.language} code.`)],
    greet: [text("Hello.")],
    describe: [
      { type: "image", data: PNG, mimeType: "image/png" },
      { type: "resource", resource: README },
    ],
  };
  return { messages: contents[name].map((content) => ({ role: "user", content })) };
}

function complete({ ref, argument }) {
  if (typeof argument?.name !== "string" || typeof argument.value !== "string") {
    refuse("completion argument", "argument needs a name and a value");
  }
  const known =
    ref?.type === "ref/prompt"
      ? PROMPTS.some(({ name }) => name === ref.name)
      : ref?.type === "ref/resource" &&
        [...TEMPLATES, ...RESOURCES].some((it) => (it.uri ?? it.uriTemplate) === ref.uri);
  if (!known) refuse("completion ref", "Unknown reference");
  const choices = { language: ["go", "python", "rust"], day: ["monday", "tuesday"] }[argument.name] ?? [];
  const values = choices.filter((value) => value.startsWith(argument.value));
  return { completion: { values, total: values.length, hasMore: false } };
}

function subscribe({ params: { uri }, peer }) {
  read(uri);
  if (uri === CLOCK) {
    peer.clock ??= setInterval(() => {
      peer.push({ jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri } });
    }, 200);
  }
  return {};
}

function unsubscribe({ params: { uri }, peer }) {
  if (typeof uri !== "string") refuse("uri", "uri must be a string");
  if (uri === CLOCK && does("unsubscribe")) {
    clearInterval(peer.clock);
    peer.clock = undefined;
  }
  return {};
}

export const featureMethods = {
  "resources/list": ({ params }) => page("resources", RESOURCES, params.cursor),
  "resources/templates/list": ({ params }) => page("resourceTemplates", TEMPLATES, params.cursor),
  "resources/read": ({ params }) => ({ contents: [read(params.uri)] }),
  "prompts/list": ({ params }) => page("prompts", PROMPTS, params.cursor),
  "prompts/get": ({ params }) => getPrompt(params),
  "completion/complete": ({ params }) => complete(params),
  ...(!since("2026-07-28") && { "resources/subscribe": subscribe, "resources/unsubscribe": unsubscribe }),
};
