export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

/** Goes on at once where it can, so that synchronous code stays synchronous. */
export function andThen<Value, Next>(
  value: Eventually<Value>,
  next: (value: Value) => Eventually<Next>,
): Eventually<Next> {
  return isThenable(value) ? Promise.resolve(value as Promise<Value>).then(next) : next(value);
}

/** Computes on first use, and keeps the answer. */
export function once<Value extends object | string>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= compute());
}

/** A promise only where a schema has an asynchronous refinement. */
export type Eventually<Value> = Value | Promise<Value>;
