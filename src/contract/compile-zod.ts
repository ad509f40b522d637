import { compile, version, ZodCompileAsyncError } from 'zod/v4/core';
import type { Compiler } from './library.ts';

/** The one place that loads Zod for a contract. Proofs and lint do without it, and start sooner. */
export const compileZod: Compiler = (schema) => {
  const theirs = schema._zod.version;
  // Our compiler would give a schema of another Zod version the rules of ours.
  if (theirs.minor !== version.minor || theirs.patch !== version.patch) return 'unsupported';
  try {
    return compile(schema, { strict: true });
  } catch (refusal) {
    return refusal instanceof ZodCompileAsyncError ? 'async' : 'unsupported';
  }
};
