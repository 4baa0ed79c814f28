// The API's types, which are generated for the TypeScript client, so that a changed reply fails the console's check.

import type { Methods } from "../../client/node/src/methods.js";

export type * from "../../client/node/src/types.js";

export type Method = Capitalize<keyof Methods>;

export type Reply<M extends Method> = Awaited<ReturnType<Methods[Uncapitalize<M> & keyof Methods]>>;

/** The parameters and options of a call, by name. */
export type Params = Record<string, unknown>;

/** The parts of JSON Schema that the method table uses. */
export interface Schema {
  title?: string;
  description?: string;
  type?: string | string[];
  const?: string;
  minimum?: unknown;
  maximum?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  "x-removable"?: string[];
}

declare global {
  /** The client's source, from which the types come, uses this. The console does not. */
  const Buffer: { byteLength(text: string): number };

  interface JSON {
    parse(
      text: string,
      reviver: (key: string, value: unknown, context: { source?: string }) => unknown,
    ): unknown;
    rawJSON(text: string): unknown;
  }
}
