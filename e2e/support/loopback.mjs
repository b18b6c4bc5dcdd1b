// Preloaded into peers that listen on every interface and have no option for the host.
import { Server } from "node:net";

const { listen } = Server.prototype;
const isWildcard = (host) => typeof host !== "string" || ["", "0.0.0.0", "::"].includes(host);

Server.prototype.listen = function listenOnLoopback(...args) {
  const callbacks = args.filter((arg) => typeof arg === "function");
  const [first = 0, host] = args.filter((arg) => typeof arg !== "function");
  const options = typeof first === "object" ? first : { port: Number(first), host };
  // A pipe or a handle has no interface to choose.
  if (options.path || Number.isNaN(options.port)) return listen.apply(this, args);

  // Such peers print the port that they asked for, which is no use when that is 0.
  if (process.env.ANNOUNCE_PORT) this.once("listening", () => console.log(`listening on ${this.address().port}`));
  if (!isWildcard(options.host)) return listen.apply(this, args);
  // With a host, Node binds only after a lookup, and callers that read `address()` at once would get null.
  this.once("listening", () => {
    for (const callback of callbacks) callback.call(this);
  });
  this._listen2("127.0.0.1", Number(options.port ?? 0), 4, options.backlog);
  return this;
};
