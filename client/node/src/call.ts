// A call that has not been made yet, so that several can be made as one.

import { optionsIn, withOptions } from "./arguments.js";

/**
 * A call whose value is a `T`, for a client's `run` or `atomic`. The functions of `calls` make
 * them, and so do those that your own node generates.
 */
export class Call<T> {
  readonly func_name: string;
  readonly params: readonly unknown[];
  /** Only the type checker has it. */
  declare readonly value?: T;

  constructor(
    method: string,
    params: readonly unknown[],
    options: readonly (object | undefined)[] = [],
  ) {
    this.func_name = method;
    this.params = withOptions(params, { ...optionsIn(method, options) });
  }
}

/** The values of a list of calls. */
export type Values<Calls> = {
  -readonly [Place in keyof Calls]: Calls[Place] extends Call<infer T> ? T : never;
};

/** A client's own function has made its call already, and would leave a promise here. */
export function requireCall<T>(call: Call<T>): Call<T> {
  if (call instanceof Call) return call;
  throw new TypeError("expected a call that a function of `calls` has made");
}
