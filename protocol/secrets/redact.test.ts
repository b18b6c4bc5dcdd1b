import { describe, expect, it } from "vitest";
import { repeatLines } from "../recording/curl.ts";
import { formatHar } from "../recording/har.ts";
import { formatRecording, startRecording } from "../recording/recording.ts";
import { type WireEvent, WireLog } from "../wire/wire-log.ts";
import { isSecretName, Redactor } from "./redact.ts";

const FORM: [string, string] = ["Content-Type", "application/x-www-form-urlencoded"];
const request = (exchange: number, url: string, headers: [string, string][], body?: string): WireEvent => ({
  kind: "http-request",
  exchange,
  method: "POST",
  url,
  headers,
  body,
});

/** Every secret has "hush" in it. */
const EVENTS: WireEvent[] = [
  request(
    1,
    "https://as.test/token",
    [FORM, ["Authorization", "Basic hush1"]],
    "code=hush2&code_verifier=hush3&client_secret=hush%2F4",
  ),
  {
    kind: "http-response",
    exchange: 1,
    status: 302,
    statusText: "",
    headers: [
      ["Location", "https://app.test/cb#access_token=hush5"],
      ["Set-Cookie", "sid=hush6; Path=/"],
    ],
  },
  {
    kind: "http-body",
    exchange: 1,
    text: '{"access_token": "hush-7","refresh_token":"hush\\"8","token_type":"Bearer"}',
  },
  request(
    2,
    "https://me:hush9@mcp.test/mcp?api_key=hush10",
    [
      ["X-Key", "hush+11/é"],
      ["Cookie", "a=hush12; b=hush13"],
    ],
    '{"password":"hush14"}',
  ),
  { kind: "http-response", exchange: 2, status: 200, statusText: "", headers: [["Content-Type", "text/event-stream"]] },
  {
    kind: "sse-frame",
    exchange: 2,
    raw: 'data: "hush-7 at ?q=hush%2B11%2F%C3%A9"\n\n',
    data: '"hush-7 at ?q=hush%2B11%2F%C3%A9"',
  },
  { kind: "http-end", exchange: 2, outcome: "failed", error: "Lost https://mcp.test/mcp?api_key=hush10" },
  {
    kind: "process-start",
    process: 3,
    command: "shop",
    args: [
      "--token",
      "hush15",
      "--api-key=hush16",
      "DB_PASSWORD=hush17",
      "--header",
      "Authorization: Bearer hush18",
      "--header=X-Api-Key: hush19",
      "postgres://u:hush20@db/x",
    ],
  },
  { kind: "stdio", process: 3, stream: "stderr", text: "using hush-from-env, Bearer hush21abcdefghijk" },
  {
    kind: "stdio",
    process: 3,
    stream: "stdout",
    text: JSON.stringify({ text: JSON.stringify({ GITHUB_TOKEN: "hush22" }, null, 2) }),
  },
  { kind: "note", topic: "auth", text: "Back at http://127.0.0.1/cb?code=hush23&state=s" },
];

function exportsOf(options: { secrets?: boolean }): Record<string, string> {
  const redactor = new Redactor();
  redactor.addSettings({ SHOP_KEY: "hush-from-env" });
  const withKnown = { ...options, redactor };
  const log = new WireLog();
  let live = "";
  startRecording(log, (text) => (live += text), withKnown);
  for (const event of EVENTS) log.add(event);
  const entries = log.entries();
  return {
    live,
    recording: formatRecording(entries, withKnown),
    har: formatHar(entries, withKnown),
    shell: repeatLines(entries, withKnown).join("\n"),
  };
}

describe.each(["live", "recording", "har", "shell"])("the %s export", (name) => {
  it("holds no secret", () => expect(exportsOf({})[name]?.match(/.{0,20}hush.{0,9}/g)).toBeNull());
  it("holds them when asked to", () => expect(exportsOf({ secrets: true })[name]).toContain("hush13"));
});

it("keeps what is needed to judge the traffic", () => {
  const headers: [string, string][] = [
    ["Mcp-Session-Id", "abc-123-def"],
    ["WWW-Authenticate", 'Bearer resource_metadata="https://mcp.test/.well-known/x", scope="read"'],
    ["Access-Control-Allow-Credentials", "true"],
  ];
  const body =
    '{"_meta":{"progressToken":"p-123456"},"key":"color-1","uri":"kv://a?key=b&code=US","token_endpoint":"https://as.test/token","password":{"type":"string"}}';
  const entry = new WireLog().add(request(1, "http://mcp.test/messages?sessionId=abc-123-def", headers, body));
  expect(new Redactor().entries([entry])).toEqual([entry]);
});

it("gives each secret its own placeholder, and the same one each time", () => {
  const redactor = new Redactor();
  const masked = ["Bearer one", "Bearer two", "Bearer one"].map(
    (value) => redactor.headers([["authorization", value]])[0]?.[1],
  );
  expect(masked).toEqual(["Bearer REDACTED-1", "Bearer REDACTED-2", "Bearer REDACTED-1"]);
});

it("masks a secret that turns up before it is named as one", () => {
  const log = new WireLog();
  log.note("info", "got tok-12345");
  log.add(request(1, "http://mcp.test", [["Authorization", "Bearer tok-12345"]]));
  expect(new Redactor().entries(log.entries())[0]).toMatchObject({ text: "got REDACTED-1" });
});

it("tells secrets' names from others", () => {
  const secret = [
    "Authorization",
    "x-api-key",
    "apiKey",
    "GITHUB_PAT",
    "AWS_SECRET_ACCESS_KEY",
    "PGPASSWORD",
    "token_2",
  ];
  const other = ["PATH", "PWD", "Mcp-Session-Id", "max-tokens", "token_type", "keyboard", "author", "WWW-Authenticate"];
  expect([...secret, ...other].filter(isSecretName)).toEqual(secret);
});

it.each([
  ["text", (redactor, text) => redactor.text(text)],
  ["finished", (redactor, text) => redactor.finished(text)],
  ["value", (redactor, text) => redactor.value({ text }).text],
  ["url", (redactor, text) => redactor.url(text)],
  ["args", (redactor, text) => redactor.args([text])[0]],
  ["headers", (redactor, text) => redactor.headers([["Note", text]])[0][1]],
  ["entry", (redactor, text) => redactor.entry(new WireLog().add({ kind: "http-body", exchange: 1, text })).text],
  ["handOver", (redactor, text) => new Redactor(redactor.handOver()).finished(text)],
])("has read all the traffic so far by the time that `%s` lets anything out", (_, mask) => {
  const [log, redactor] = [new WireLog(), new Redactor()];
  redactor.addLog(log);
  log.add(request(1, "http://mcp.test", [["Authorization", "Bearer tok-12345"]]));
  expect(mask(redactor, "got tok-12345")).toBe("got REDACTED-1");
});
