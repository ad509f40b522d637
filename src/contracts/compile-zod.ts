import * as core from 'zod/v4/core';
import { shareZod } from '../schema/zod-rule/parser.ts';
import { innerSchemas } from './export/zod-changes.ts';
import type { Compiler } from './library.ts';

shareZod(core);

const MAX_PARTS = 5000;

/**
 * Zod's compiler writes a shared part out at each use, which can take more memory than there is.
 * And compiled, an intersection can get another verdict.
 */
function isCompilable(root: core.$ZodType): boolean {
  const parts = [root];
  for (const part of parts) {
    if (part._zod.def.type === 'intersection' || parts.length > MAX_PARTS) return false;
    for (const inner of innerSchemas(part)) parts.push(inner);
  }
  return true;
}

/** The one place that loads Zod for a contract. Proofs and lint do without it, and start sooner. */
export const compileZod: Compiler = (schema) => {
  const { minor, patch } = schema._zod.version;
  // Our compiler would give a schema of another Zod version the rules of ours.
  if (minor !== core.version.minor || patch !== core.version.patch) return schema;
  return isCompilable(schema) ? core.compile(schema) : schema;
};
