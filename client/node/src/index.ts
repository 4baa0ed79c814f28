export { Call, type Values } from "./call.js";
export * as calls from "./calls.js";
export { Client, connect, type ClientOptions, type FeedEntry } from "./client.js";
export * from "./errors.js";
export type { CallOptions, Reply } from "./request.js";
export type * from "./types.js";
