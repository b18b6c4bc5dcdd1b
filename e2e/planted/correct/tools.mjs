import { createHmac, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG, page, README } from "./features.mjs";
import { does, hooks, isObject, meta, modern, Refusal, refuse, since, text } from "./setup.mjs";
import { HAS_TASKS, startTask } from "./tasks.mjs";

export const LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

const WAV = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";
const STATE = `ask.${createHmac("sha256", randomBytes(32)).update("ask").digest("base64url")}`;
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const say = (words) => ({ content: [text(words)] });
const fail = (words) => ({ ...say(words), isError: true });
const mirrored = (name) => (modern ? { "x-mcp-header": name } : {});

export const TOOLS = {};
const runners = {};

function define(name, description, properties, run, more) {
  TOOLS[name] = { name, description, inputSchema: object(properties), annotations: { readOnlyHint: true }, ...more };
  runners[name] = run;
}

function log(call, level, data) {
  const asked = modern ? call.params._meta?.[meta("logLevel")] : (call.peer.level ?? "info");
  if (asked === undefined && does("log opt-in")) return;
  if (LEVELS.indexOf(level) < LEVELS.indexOf(asked) && does("log level")) return;
  call.notify("notifications/message", { level, logger: "count", data });
}

async function count(_, call) {
  const progressToken = call.params._meta?.progressToken;
  for (const progress of [1, 2, 3]) {
    if (progressToken !== undefined) call.notify("notifications/progress", { progressToken, progress, total: 3 });
    log(call, LEVELS[progress - 1], `Step ${progress}`);
    await sleep(100);
  }
  return say("Counted to three.");
}

function snapshot() {
  const content = [text("The logo."), { type: "image", data: PNG, mimeType: "image/png" }];
  content.push({ type: "resource", resource: README });
  if (since("2025-03-26")) content.push({ type: "audio", data: WAV, mimeType: "audio/wav" });
  if (since("2025-06-18")) content.push({ type: "resource_link", uri: README.uri, name: "readme" });
  return { content };
}

function weather() {
  const report = { celsius: 21.5, sky: "clear" };
  return { ...say(JSON.stringify(report)), ...(since("2025-06-18") && { structuredContent: report }) };
}

const question = () => ({
  method: "elicitation/create",
  params: { message: "Which colour?", requestedSchema: object({ colour: { type: "string" } }) },
});

function takesForms(capabilities) {
  const modes = capabilities?.elicitation;
  return isObject(modes) && (Boolean(modes.form) || !modes.url);
}

function askInRounds(_, { params }) {
  if (!takesForms(params._meta?.[meta("clientCapabilities")]) && does("elicitation capability")) {
    const data = { requiredCapabilities: { elicitation: { form: {} } } };
    throw new Refusal("capability", -32021, "This tool needs form elicitation", { data, status: 400 });
  }
  const { requestState = STATE, inputResponses = {} } = params;
  if (requestState !== STATE) refuse("state", "Invalid requestState");
  if (!isObject(inputResponses)) refuse("responses", "inputResponses must be an object");
  const { colour } = inputResponses;
  if (colour === undefined) {
    return { resultType: "input_required", inputRequests: { colour: question() }, requestState: STATE };
  }
  if (!["accept", "decline", "cancel"].includes(colour?.action)) refuse("responses", "Not an elicitation result");
  return say(`The user chose to ${colour.action}.`);
}

async function ask(_, call) {
  if (!takesForms(call.peer.capabilities) && does("elicitation capability")) return fail("The client has no forms.");
  return (await call.ask(question())).result ? say("Thank you.") : fail("No answer.");
}

async function summarize(_, call) {
  if (!call.peer.capabilities?.sampling && does("sampling capability")) return say("Notes about a café.");
  const params = { messages: [{ role: "user", content: text(README.text) }], maxTokens: 20 };
  return (await call.ask({ method: "sampling/createMessage", params })).result ? say("Done.") : fail("No answer.");
}

define("echo", "Repeats a text.", { text: { type: "string" } }, (given) => say(`You said: ${given.text}`));
define("weather", "Reports the weather.", { city: { type: "string" } }, weather, {
  ...(since("2025-06-18") && { outputSchema: object({ celsius: { type: "number" }, sky: { type: "string" } }) }),
});
define("count", "Counts to three, with progress and logs.", {}, count);
define("snapshot", "Returns each kind of content.", {}, snapshot);
define(
  "lookup",
  "Finds a shard.",
  { region: { type: "string", ...mirrored("Region") }, shard: { type: "integer", ...mirrored("Shard") } },
  () => say("Found."),
);
define("erase", "Erases the notes.", {}, () => say("Erased."), { annotations: { readOnlyHint: false } });
if (since("2025-06-18")) define("ask", "Asks for a colour.", {}, modern ? askInRounds : ask);
if (!modern) define("summarize", "Summarizes the notes.", {}, summarize);
if (HAS_TASKS) {
  const slowly = () => sleep(300, say("Ready."));
  define("report", "Writes a report.", {}, slowly, { execution: { taskSupport: "optional" } });
  define("survey", "Surveys the notes.", {}, slowly, { execution: { taskSupport: "required" } });
}

const listed = structuredClone(TOOLS);
hooks.tools?.(listed);

function callTool(call) {
  const { name, arguments: given = {}, task } = call.params;
  if (typeof name !== "string" || !isObject(given)) refuse("call shape", "A call needs a name and an object");
  const key = Object.keys(TOOLS).find((candidate) => listed[candidate].name === name);
  if (!key) refuse("tool", `Unknown tool: ${name}`);
  if (HAS_TASKS) {
    const support = TOOLS[key].execution?.taskSupport ?? "forbidden";
    if (support === (task ? "forbidden" : "required") && does(`task ${support}`)) {
      throw new Refusal("task support", -32601, `Tasks are ${support} for this tool`);
    }
  }
  const wrong = Object.entries(TOOLS[key].inputSchema.properties).find(([property, { type }]) =>
    type === "integer" ? !Number.isInteger(given[property]) : typeof given[property] !== type,
  );
  if (wrong && does("tool input")) {
    const message = `${wrong[0]} must be of type ${wrong[1].type}`;
    return since("2025-11-25") ? fail(message) : refuse("tool input", message);
  }
  const run = () => runners[key](given, call);
  return HAS_TASKS && task && TOOLS[key].execution ? startTask(call, run) : run();
}

export const toolMethods = {
  "tools/list": ({ params }) => page("tools", Object.values(listed), params.cursor, 4),
  "tools/call": callTool,
};
