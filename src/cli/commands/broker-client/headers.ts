import { InputError } from '../../../finding/input-error.ts';

/** Reads headers written as `Name: value`. */
export function parseHeaders(headers: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    headers.map((header) => {
      const [, name, value = ''] = /^([\w-]+):([\t -~]*)$/.exec(header) ?? [];
      if (name) return [name, value.trim()];
      // The header is not repeated, as it may be a secret.
      throw new InputError("Write a header as 'Name: value', in ASCII.");
    }),
  );
}
