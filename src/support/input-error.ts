/** The user's input or set-up is at fault. Commands print it without a stack and exit with 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The text of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Runs `read`, and says in any InputError which file or contract it was reading. */
export function within<Result>(source: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${source}: ${error.message}`, { cause: error });
  }
}
