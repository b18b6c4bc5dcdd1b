// Only a service worker can answer a native EventSource. This one's scope is a single hidden frame, whose
// EventSource the page borrows, so the page's own requests never pass through it.

import workerUrl from "msw/mockServiceWorker.js?url&no-inline";
import { settlesWithin } from "../../../../protocol/time/waiting.ts";
import frameUrl from "./frame.html?url&no-inline";
import scriptUrl from "./frame-script.ts?worker&url";

export type FrameWindow = Window &
  typeof globalThis & {
    startWorker?(
      url: string,
      scope: string,
      answer: (url: string, init: RequestInit) => Promise<Response>,
    ): Promise<void>;
  };

const START_TIMEOUT_MS = 30_000;
const REMINDER_MS = 2000;

let started: Promise<FrameWindow> | undefined;

export async function frameEventSource(answer: (request: Request) => Promise<Response>): Promise<typeof EventSource> {
  if (!("serviceWorker" in navigator)) {
    throw new Error(
      "A native EventSource reaches a server in the page through a service worker, which this browser allows only on HTTPS and localhost.",
    );
  }
  started ??= start(answer);
  const inner = await started;
  await inTime(activate(inner));
  return inner.EventSource;
}

async function start(answer: (request: Request) => Promise<Response>): Promise<FrameWindow> {
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, src: frameUrl });
  try {
    const inner = await inTime(load(frame, answer));
    setInterval(() => inner.navigator.serviceWorker.controller?.postMessage("MOCK_ACTIVATE"), REMINDER_MS);
    return inner;
  } catch (error) {
    frame.remove();
    started = undefined;
    throw error;
  }
}

async function load(frame: HTMLIFrameElement, answer: (request: Request) => Promise<Response>): Promise<FrameWindow> {
  const worker = new URL(workerUrl, document.baseURI).href;
  // A static host may redirect "frame.html" to "frame", so the scope is what both begin with.
  const scope = frame.src.replace(/(\.html)?(\?.*)?$/, "");
  // Registered first, so that the frame is controlled from its start, and msw has no cause to reload it.
  await whenActive(await navigator.serviceWorker.register(worker, { scope }));
  await attach(document.body, frame);
  const inner = frame.contentWindow as FrameWindow;
  const src = new URL(scriptUrl, document.baseURI).href;
  await attach(inner.document.body, Object.assign(inner.document.createElement("script"), { type: "module", src }));
  await inner.startWorker?.(worker, scope, (url, init) => answer(new Request(url, init)));
  return inner;
}

function attach(parent: HTMLElement, element: HTMLIFrameElement | HTMLScriptElement): Promise<unknown> {
  return new Promise((resolve, reject) => {
    element.onload = resolve;
    element.onerror = () => reject(new Error(`${element.src} could not be loaded.`));
    parent.append(element);
  });
}

async function whenActive(registration: ServiceWorkerRegistration): Promise<void> {
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && worker.state !== "activated") {
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
}

/** A worker that the browser has stopped and started again has forgotten its clients. */
function activate({ navigator: { serviceWorker } }: FrameWindow): Promise<void> {
  return new Promise((resolve) => {
    serviceWorker.addEventListener("message", function onMessage({ data }) {
      if (data?.type !== "MOCKING_ENABLED") return;
      serviceWorker.removeEventListener("message", onMessage);
      resolve();
    });
    serviceWorker.controller?.postMessage("MOCK_ACTIVATE");
  });
}

async function inTime<Value>(work: Promise<Value>): Promise<Value> {
  if (await settlesWithin(START_TIMEOUT_MS, work)) return work;
  throw new Error("The page's service worker didn't start.");
}
