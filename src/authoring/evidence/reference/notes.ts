import type { JsonSchema } from '../../../schema/types.ts';

/** What reading a document shows besides the reference, for the rules. */
export class Notes {
  /** Faults that leave no trace in the reference, under the rule that reports them. */
  readonly faults: { rule: string; at: string; message: string; fix: string }[] = [];
  readonly examples: { schema: JsonSchema; value: unknown; at: string }[] = [];
  readonly #origins = new Map<unknown, string>();

  fault(rule: string, at: string, message: string, fix: string): void {
    this.faults.push({ rule, at, message, fix });
  }

  /** Remembers where in the document a part of the reference was written. */
  from<Part extends object>(at: string, part: Part): Part {
    this.#origins.set(part, at);
    return part;
  }

  originOf(part: unknown): string | undefined {
    return this.#origins.get(part);
  }
}
