// Something answers HTTP at the address, and it isn't the MCP server that was hoped for.

import { TRANSPORT_NAMES } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { headerValue, isGatewayError, mediaTypeOf, opensStream } from "../../../protocol/transport/http.ts";
import { intermediaryOf } from "../../../protocol/wire/answers.ts";
import { type Diagnosis, detailFrom, shown } from "./finding.ts";
import { otherScheme, refusedByProxy, wantsClientCertificate } from "./network.ts";
import { type ProbeOutcome, type ProbeReply, type Prober, probeInitialize, probeStream } from "./probe.ts";
import { buffering } from "./proxy.ts";

const USUAL_PATHS = ["/mcp", "/sse"];

function isHtml({ headers, body }: ProbeReply): boolean {
  return mediaTypeOf(headers) === "text/html" || /^\s*<(!doctype html|html)/i.test(body);
}

function detailOf(reply: ProbeReply): string | undefined {
  return isHtml(reply) ? detailFrom(/<title>([^<]{1,200})/i.exec(reply.body)?.[1] ?? "") : detailFrom(reply.body);
}

/** Statuses that say what is wrong by themselves, wherever they come from. */
export function explainStatus(reply: ProbeReply, prober: Prober): Diagnosis | undefined {
  const { status, body, headers } = reply;
  const { host } = new URL(reply.url);
  const finding = (message: string, fix: string): Diagnosis => ({
    step: "endpoint",
    message,
    fix,
    detail: detailOf(reply),
  });
  const intermediary = intermediaryOf(reply);
  const named = intermediary?.name ? ` The answer is from "${intermediary.name}".` : "";
  if (intermediary?.role === "proxy") {
    return { ...refusedByProxy(reply.proxy ?? intermediary.name, reply.url, status), detail: detailOf(reply) };
  }
  if (status === 400 && /plain HTTP request was sent to HTTPS|HTTP request to an HTTPS server/i.test(body)) {
    return otherScheme(prober.target);
  }
  if (status === 400 && /SSL certificate/i.test(body)) return wantsClientCertificate(host);
  if (
    status === 421 ||
    (status === 403 &&
      /\b(host|origin)\b/i.test(intermediary ? body.slice(0, 300) : body) &&
      !headerValue(headers, "www-authenticate"))
  ) {
    return finding(
      `${host} refuses the request's Host or Origin (${status}).`,
      "Add this name to the server's allowed hosts or origins. Behind a proxy, check which Host the proxy passes on.",
    );
  }
  if (status === 429) {
    const wait = headerValue(headers, "retry-after");
    return finding(
      `${host} has had too many requests (429).`,
      `Try again later${wait ? ` (Retry-After: ${wait})` : ""}.`,
    );
  }
  if (isGatewayError(status)) {
    return finding(
      `${shown(reply.url)} answered ${status}: the server is down or busy, or a proxy before it can't reach it.${named}`,
      "Check that the server is running, and that the proxy has its address right.",
    );
  }
  // A proxy that doesn't mark its own errors can't be told from the server.
  const mayBeProxy = reply.proxy !== undefined && status === 403 && !headerValue(headers, "www-authenticate");
  if (mayBeProxy) {
    return finding(
      `The proxy at ${reply.proxy}, or ${host} behind it, answered 403 and asks for no sign-in.${named}`,
      `Have the proxy allow this host, or go around it with NO_PROXY=${new URL(reply.url).hostname}. If it is the server, it may want a key in ${optionName("headers")}.`,
    );
  }
  if (intermediary) {
    return finding(
      `A firewall or gateway at ${host} answered ${status}, and asks for no sign-in.${named}`,
      `Its log says why. It may admit only some networks, or want a key or another User-Agent, which go in ${optionName("headers")}.`,
    );
  }
  return undefined;
}

/** HTTP+SSE behind a path prefix: the stream is found, and the address that it gives for messages is not. */
export async function checkMessagesPath(failed: ProbeReply, prober: Prober): Promise<Diagnosis | undefined> {
  const [streamPath, postPath] = [new URL(prober.target.url).pathname, new URL(failed.url).pathname];
  if (postPath === streamPath) return undefined;
  const { reply } = await prober.send(probeStream());
  if (reply?.event?.event !== "endpoint") return undefined;
  const prefix = new URL(".", reply.url).pathname.slice(0, -1);
  const message = `The stream at ${streamPath} says to post to ${postPath}, where the answer is ${failed.status}.`;
  if (postPath.startsWith(`${prefix}/`)) {
    const fix = "Check the server's route for messages. With several copies of it, both requests must reach the same.";
    return { step: "endpoint", message, fix, detail: detailOf(failed) };
  }
  return {
    step: "endpoint",
    message: `${message} The server or a proxy lost the prefix ${prefix}.`,
    fix: `The endpoint event should give ${prefix}${postPath}, or a relative address such as ${postPath.slice(1)}.`,
  };
}

/** Tries the other transport, then the usual paths. */
export async function explainWrongPlace(reply: ProbeReply, prober: Prober): Promise<Diagnosis> {
  const { target } = prober;
  const { transport: pinned, ...unpinned } = target;
  const here = pinned && (await prober.identify(target.url));
  if (pinned && (here === "http" || here === "sse") && here !== pinned) {
    return {
      step: "endpoint",
      message: `${shown(target.url)} speaks ${TRANSPORT_NAMES[here]}, not ${TRANSPORT_NAMES[pinned]}.`,
      fix: `Set ${optionName("transport")} to ${here}, or leave the transport to be found.`,
      tryTarget: { ...target, transport: here },
    };
  }

  // The client took the silence of its GET to mean that this isn't HTTP+SSE.
  if ([404, 405].includes(reply.status) && isHeldBack(await prober.send(probeStream()))) return noEndpointEvent(reply);

  const what = isHtml(reply) && reply.status < 400 ? "an HTML page" : reply.status;
  const message = `${shown(reply.url)} answered with ${what}, and not as an MCP server.`;
  const detail = detailOf(reply);
  if (reply.status >= 500) return { step: "endpoint", message, detail, fix: "See the server's log for the error." };
  const urls = otherPlaces(target.url);
  const kinds = await Promise.all(urls.map((url) => prober.identify(url)));
  const index = [kinds.indexOf("http"), kinds.indexOf("sse"), kinds.indexOf("protected")].find((each) => each >= 0);
  const url = urls[index ?? -1];
  if (url) {
    const there = kinds[index ?? -1] === "protected" ? "Something that wants authorization" : "An MCP server";
    const fix = `${there} is at ${shown(url)}. Use that address.`;
    return { step: "endpoint", message, fix, detail, tryTarget: { ...unpinned, url } };
  }
  const tried = urls.map((each) => new URL(each).pathname).join(", ");
  const fix = `Check the port and the path. There is no MCP server at ${tried} either.`;
  return { step: "endpoint", message, fix, detail };
}

/** Beside the path, below it, and at the root. */
function otherPlaces(address: string): string[] {
  const url = new URL(address);
  const path = url.pathname.replace(/\/$/, "");
  const parent = path.replace(/\/[^/]*$/, "");
  const bases = [...(USUAL_PATHS.some((usual) => path.endsWith(usual)) ? [] : [path]), parent, ""];
  const paths = new Set([
    ...bases.flatMap((base) => USUAL_PATHS.map((usual) => base + usual)),
    `${path}/`,
    path || "/",
    "/",
  ]);
  paths.delete(url.pathname);
  return [...paths].map((pathname) => Object.assign(new URL(url), { pathname }).href);
}

function isHeldBack({ reply, error }: ProbeOutcome): boolean {
  return error === undefined && (!reply || (opensStream(reply) && !reply.event));
}

function noEndpointEvent(refusal: ProbeReply): Diagnosis {
  return buffering(`${shown(refusal.url)} refuses a POST at once, but a GET never gets its endpoint event.`, refusal);
}

/** Connecting timed out. */
export async function explainNoAnswer(prober: Prober): Promise<Diagnosis> {
  const { url } = prober.target;
  const [posted, got] = await Promise.all([prober.send(probeInitialize()), prober.send(probeStream())]);
  if (posted.reply && opensStream(posted.reply) && !posted.reply.event) {
    return buffering("The answer to initialize began as an event stream, and no event came.", posted.reply);
  }
  if (posted.reply && posted.reply.status >= 400 && isHeldBack(got)) return noEndpointEvent(posted.reply);
  if (got.reply?.event?.event === "endpoint") {
    return buffering("The endpoint event came, and the answer to initialize never followed it.", got.reply);
  }
  return {
    step: "handshake",
    message: `${shown(url)} didn't answer in time.`,
    fix: `Is the server stuck, or does a firewall drop the traffic? If it is only slow to wake, raise ${optionName("timeoutMs")}.`,
  };
}
