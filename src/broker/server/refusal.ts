import { InputError, within } from '../../support/input-error.ts';

/** The request cannot be met as it stands. Any other InputError is answered with 400. */
export class Refusal extends InputError {
  readonly status: 401 | 403 | 404 | 409 | 413 | 415 | 503;

  constructor(status: Refusal['status'], message: string) {
    super(message);
    this.status = status;
  }
}

/** The database cannot be reached or written just now. The same request may succeed later. */
export class Unavailable extends InputError {}

/** The database's disk refuses. Unlike a database's own words, the message is fit for any caller. */
export class DiskFault extends Unavailable {
  constructor(isFull: boolean, cause: unknown) {
    super(
      isFull
        ? "the database's disk is full. Make room on it."
        : "the database's disk cannot be written or read. It may be full, past a quota or read-only.",
      { cause },
    );
  }
}

/** Gives `value`, or refuses with 404. `what` reads on from "There is no". */
export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Refusal(404, `There is no ${what}.`);
  return value;
}

/** Like `within`, for work that takes its time. */
export function concerning<Value>(source: string, work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    if (error instanceof Refusal) throw error;
    return within(source, () => {
      throw error;
    });
  });
}

/** Undefined where the work asks about an agent, a version or an environment that is not there. */
export function unlessAbsent<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch((error: unknown) => {
    if (error instanceof InputError && !(error instanceof Unavailable)) return undefined;
    throw error;
  });
}
