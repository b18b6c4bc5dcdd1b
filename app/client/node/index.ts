export * from "../index.ts";
export { Client, connect } from "./client.ts";
export { createNodeFetch, type NodeFetchOptions } from "./fetch.ts";
