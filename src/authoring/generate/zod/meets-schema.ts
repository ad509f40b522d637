import { pointerKeys } from '../../../support/pointer.ts';
import { diagnose } from '../../../schema/diagnosis/diagnose.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import { accepts } from '../../../schema/validate.ts';

interface Refining {
  addIssue(issue: { code: 'custom'; path: string[]; message: string }): void;
}

/** For Zod's `superRefine`: holds a value to a JSON Schema, for the keywords that Zod lacks. */
export function meetsSchema(schema: unknown): (value: unknown, context: Refining) => void {
  const root = resolveSchema(schema);
  return (value, context) => {
    for (const { path, message, fix } of accepts(root, value) ? [] : diagnose(root, value)) {
      context.addIssue({ code: 'custom', path: pointerKeys(path), message: `${message} ${fix}` });
    }
  };
}
