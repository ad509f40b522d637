import * as core from 'zod/v4/core';
import { shareZod } from '../schema/zod-rule/parser.ts';
import { anywhereIn } from './export/zod-changes.ts';
import type { Compiler } from './library.ts';

shareZod(core);

/** The one place that loads Zod for a contract. Proofs and lint do without it, and start sooner. */
export const compileZod: Compiler = (schema) => {
  const { minor, patch } = schema._zod.version;
  // Our compiler would give a schema of another Zod version the rules of ours.
  if (minor !== core.version.minor || patch !== core.version.patch) return schema;
  // Compiled, an intersection can get another verdict.
  if (anywhereIn(schema, ({ _zod }) => _zod.def.type === 'intersection')) return schema;
  return core.compile(schema);
};
