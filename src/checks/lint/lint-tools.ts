import type { Finding } from '../../model/finding.ts';
import { within } from '../../support/input-error.ts';
import { schemaIn } from '../../contracts/pact/document-kind.ts';
import type { ListedTool } from '../../protocols/vendors/tool-definition.ts';
import { createLinter, type LintOptions } from './lint-schema.ts';
import { resultType } from '../../model/route.ts';

export interface ToolFinding extends Finding {
  /** The tool's name, or its result's. */
  type: string;
}

/** The findings on each schema of these tools. Their paths point into the list. */
export function lintTools(
  tools: readonly ListedTool[],
  options: LintOptions,
): { type: string; findings: ToolFinding[] }[] {
  // No model fills a result, so no vendor's rules apply to it.
  const linters = { input: createLinter(options), output: createLinter({ skip: options.skip }) };
  return tools.flatMap(({ spec, pointers }) =>
    (['input', 'output'] as const).flatMap((side) => {
      const pointer = pointers[side];
      if (pointer === undefined) return [];
      const type = side === 'input' ? spec.name : resultType(spec.name);
      const found = within(`the schema of ${type}`, () => linters[side](schemaIn(spec[side])));
      return {
        type,
        findings: found.map((each) => ({ ...each, path: pointer + each.path, type })),
      };
    }),
  );
}
