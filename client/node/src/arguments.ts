// Refuses what JavaScript would pass over, or `JSON.stringify` would change, in silence.

/** Whether it is an object with fields, and no array, `Map`, `Date`, promise or the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** The object of options of the function `name`, given all of its arguments from there on. */
export function optionsIn<T extends object>(name: string, rest: readonly (T | undefined)[]): T {
  const [options = {} as T, ...surplus] = rest;
  if (!isRecord(options)) {
    throw new TypeError(`${name} takes its options in one object, and got ${kindOf(options)}`);
  } else if (hasInheritedFields(options)) {
    throw new TypeError(`${name} takes its options in a plain object, with no inherited field`);
  } else if (surplus.some((argument) => argument !== undefined)) {
    throw new TypeError(`${name} takes nothing after its one object of options`);
  }
  return options;
}

/** Whether it has a field that `Object.entries` would miss, such as a getter of its class. */
function hasInheritedFields(value: object): boolean {
  const parent = Object.getPrototypeOf(value) as object | null;
  if (parent === null || parent === Object.prototype) return false;
  const isField = ([name, { get, enumerable }]: [
    string,
    { get?: unknown; enumerable?: boolean },
  ]) =>
    name !== "__proto__" &&
    (get !== undefined || (enumerable && typeof Reflect.get(parent, name) !== "function"));
  return (
    Object.entries(Object.getOwnPropertyDescriptors(parent)).some(isField) ||
    hasInheritedFields(parent)
  );
}

/** The node refuses an option that it does not know, so a misspelt one is not passed over. */
export function withOptions(
  params: readonly unknown[],
  options: Record<string, unknown>,
): unknown[] {
  requireZoneOfMonths(options);
  const hasAny = Object.values(options).some((value) => value !== undefined);
  return hasAny ? [...params, options] : [...params];
}

/**
 * A `Date` has lost the offset that it was typed with, so a node cannot tell that a month was meant
 * to start at a local midnight. From 1 March in China, a board would turn on the 28th.
 */
function requireZoneOfMonths({ period, starts_at, timezone }: Record<string, unknown>): void {
  const isLocal = starts_at instanceof Date && starts_at.getTime() % 86_400_000 !== 0;
  if (isLocal && period === "monthly" && !timezone) {
    throw new TypeError(
      "a Date has no zone, so a monthly board needs a timezone, such as Asia/Shanghai or UTC",
    );
  }
}

/** `others` is what is left of the options of `name` once the known ones are taken. */
export function requireNoOthers(name: string, others: object): void {
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) throw new TypeError(`${name} has no option ${unknown}`);
}

/**
 * Makes each bigint text, and refuses what has no exact JSON form. A number that has lost digits
 * would name another user, and a function or a NaN would drop its option.
 */
export function exact(value: unknown): unknown {
  if (typeof value === "bigint") {
    return value.toString();
  } else if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    throw new RangeError(`${value} is not a safe number: give an id as a string or a bigint`);
  } else if (value instanceof Date) {
    return value.toISOString();
  } else if (Array.isArray(value)) {
    if (value.includes(undefined))
      throw new TypeError("a parameter, or an item of one, is undefined");
    return value.map(exact);
  } else if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([name, field]) => [
        name,
        name === "metadata" ? whole(field) : exact(field),
      ]),
    );
  }
  return requireJsonForm(value);
}

/** Metadata is written as `JSON.stringify` writes it, as long as that loses nothing. */
function whole(metadata: unknown): unknown {
  JSON.stringify(metadata, (_, value: unknown) => requireJsonForm(value));
  return metadata;
}

function requireJsonForm(value: unknown): unknown {
  const isLost =
    typeof value === "object"
      ? value !== null && !Array.isArray(value) && !isRecord(value)
      : typeof value === "number"
        ? !Number.isFinite(value)
        : typeof value === "function" || typeof value === "symbol";
  if (isLost) throw new TypeError(`${kindOf(value)} has no JSON form`);
  return value;
}

function kindOf(value: unknown): string {
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return typeof value === "number" ? `the number ${value}` : `a value of the type ${kind}`;
}
