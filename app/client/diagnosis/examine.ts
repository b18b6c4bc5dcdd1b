// All of `doctor`: connects step by step, and then looks for what would trouble a host later.

import { dig } from "../../../protocol/json/json.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LIST_KINDS, LISTS, type ListKind } from "../../../protocol/mcp/messages.ts";
import { has, TRANSPORT_NAMES } from "../../../protocol/mcp/revisions.ts";
import { headerValue, opensStream } from "../../../protocol/transport/http.ts";
import { type WireEntry, WireLog } from "../../../protocol/wire/wire-log.ts";
import { Client } from "../client.ts";
import { overlay } from "../http-link.ts";
import type { ClientOptions, HttpTarget, Target } from "../options.ts";
import { outputOf, strayOutput } from "./command.ts";
import { judgeCors } from "./cors.ts";
import { diagnose } from "./diagnose.ts";
import { type Diagnosis, type DiagnosisStep, shown } from "./finding.ts";
import { Prober, probePost, probeStream } from "./probe.ts";
import { buffering } from "./proxy.ts";

export interface StepResult {
  step: DiagnosisStep;
  /** A "note" matters only to some clients. */
  status: "ok" | "note" | "warning" | "failed";
  text: string;
  finding?: Diagnosis;
}

export interface Examination {
  steps: StepResult[];
  failure?: Diagnosis;
  /** What was thrown, if there is a failure. */
  error?: unknown;
}

export interface ExamineOptions extends ClientOptions {
  /** Also judge whether a page of this origin could connect directly. */
  origin?: string;
}

const BYTE_ORDER_MARK: Diagnosis = {
  step: "output",
  message: "The server's stdout has a byte order mark. The official TypeScript clients drop the message after it.",
  fix: "Write UTF-8 without one: `new UTF8Encoding(false)` in .NET, or `utf-8` and not `utf-8-sig` in Python.",
};

const ok = (step: DiagnosisStep, text: string): StepResult => ({ step, status: "ok", text });

function found(status: StepResult["status"], finding: Diagnosis): StepResult {
  return { step: finding.step, status, text: finding.message, finding };
}

export async function examine(target: Target, given: ExamineOptions = {}): Promise<Examination> {
  const options = { ...given, log: given.log ?? new WireLog(), listen: false };
  const client = new Client(target, options);
  const steps: StepResult[] = [];
  const warnings = new Set<string>();
  client.on("warning", (text) => warnings.add(text));
  let listing: string | undefined;
  try {
    await client.connect();
    steps.push(...reached(target, options.log.entries()), ...introduce(client, target));
    const counts: string[] = [];
    for (const kind of offeredLists(client)) {
      listing = LISTS[kind].method;
      const list = await client.list(kind).catch((error: unknown) => {
        // A server with resources need not have templates.
        if (kind !== "templates" || dig(error, "code") !== ErrorCode.methodNotFound) throw error;
      });
      if (!list) continue;
      const { items, warnings: ofList } = list;
      counts.push(`${items.length} ${items.length === 1 ? kind.slice(0, -1) : kind}`);
      for (const text of ofList) warnings.add(text);
    }
    listing = undefined;
    steps.push(ok("lists", `${counts.join(", ") || "It offers no tools, resources or prompts"}.`));
    for (const text of warnings) steps.push({ step: "messages", status: "warning", text });
    if ("url" in target) steps.push(...(await examineHttp(client, target, options)));
    else steps.push(...examineOutput(options.log.entries()));
    return { steps };
  } catch (error) {
    const seen = options.log.entries();
    const finding = await diagnose(error, target, options);
    const isOfList = listing !== undefined && ["handshake", "endpoint", "command"].includes(finding.step);
    const failure: Diagnosis = isOfList
      ? { ...finding, step: "lists", message: `${listing} failed. ${finding.message}` }
      : finding;
    const passed = steps.length > 0 ? steps : reached(target, seen).filter(({ step }) => step !== failure.step);
    return { steps: [...passed, found("failed", failure)], failure, error };
  } finally {
    await client.close();
  }
}

/** The early steps that the traffic shows to have worked. */
function reached(target: Target, entries: WireEntry[]): StepResult[] {
  if (!("url" in target)) return [ok("command", `"${target.command}" started.`)];
  if (!entries.some(({ kind }) => kind === "http-response")) return [];
  const { host, protocol } = new URL(target.url);
  return [ok("network", `${host} answers ${protocol === "https:" ? "over TLS" : "HTTP"}.`)];
}

function introduce({ server }: Client, target: Target): StepResult[] {
  const name = [dig(server.info, "name") ?? "A server with no name", dig(server.info, "version")].join(" ").trim();
  const session = server.sessionId === undefined ? "" : ", with a session";
  const handshake = ok("handshake", `${name} speaks ${server.revision}${session}.`);
  if (!("url" in target)) return [handshake];
  return [ok("endpoint", `${shown(target.url)} speaks ${TRANSPORT_NAMES[server.transport]}.`), handshake];
}

function offeredLists({ server }: Client): ListKind[] {
  return LIST_KINDS.filter((kind) => server.capabilities[LISTS[kind].capability]);
}

function examineOutput(entries: WireEntry[]): StepResult[] {
  const { stray } = outputOf(entries);
  const hasMark = entries.some(
    (entry) => entry.kind === "stdio" && entry.stream === "stdout" && entry.text.startsWith("\uFEFF"),
  );
  const findings = [...(hasMark ? [BYTE_ORDER_MARK] : []), ...(stray.length > 0 ? [strayOutput(stray)] : [])];
  return findings.length > 0
    ? findings.map((each) => found("warning", each))
    : [ok("output", "stdout has only messages.")];
}

async function examineHttp(client: Client, target: HttpTarget, options: ExamineOptions): Promise<StepResult[]> {
  const prober = new Prober(target, options);
  // The stream is opened in the client's session, which a load balancer may find by a cookie.
  const last = options.log?.entries().findLast((entry) => entry.kind === "http-request" && entry.url === target.url);
  const cookie = last?.kind === "http-request" && headerValue(last.headers, "cookie");
  const sticky = cookie
    ? new Prober({ ...target, headers: overlay(target.headers ?? {}, { Cookie: cookie }) }, options)
    : prober;
  const steps = [await examineStreaming(client, sticky)];
  if (options.origin === undefined) return steps;
  // Last, because it opens a session, and some servers have only one.
  const cors = await judgeCors(prober, options.origin, has(client.server.revision, "routingHeaders"));
  if (!cors) return [...steps, ok("cors", `A page of ${options.origin} can connect directly.`)];
  return [...steps, found("note", { ...cors, message: `A web page can't connect directly. ${cors.message}` })];
}

/** A stream that ends with its answer passes any buffer. Only one that stays open shows whether there is one. */
async function examineStreaming(client: Client, prober: Prober): Promise<StepResult> {
  const { transport, revision } = client.server;
  const passes = ok("streaming", "Event streams come through as they are sent.");
  if (transport === "sse") return passes;
  const listens = has(revision, "listen");
  const { message, headers } = listens
    ? client.prepare("subscriptions/listen", { notifications: { toolsListChanged: true } })
    : client.prepare("ping");
  const { "Content-Type": _, Accept: __, ...sessionHeaders } = headers;
  const { reply, error } = await prober.send(
    listens ? probePost({ ...message }, headers) : { ...probeStream(sessionHeaders), headOnly: true },
  );
  if (error !== undefined || (reply && !opensStream(reply))) {
    return {
      step: "streaming",
      status: "note",
      text: "The server opens no lasting stream, so buffering can't be tested.",
    };
  }
  if (reply && !listens) return ok("streaming", "The GET stream opens at once.");
  if (reply?.event) return passes;
  const what = listens ? "subscriptions/listen got no acknowledgement" : "a GET stream didn't open";
  const witness = reply ?? (await prober.send({ method: "OPTIONS" })).reply;
  const delay = `Requests are answered, but ${what} within ${prober.waitMs} ms. Progress would come late, and a server's questions never.`;
  return found("warning", buffering(delay, witness));
}
