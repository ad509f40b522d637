import { isContract } from '../../contracts/is-contract.ts';
import { isStandardSchema } from '../../contracts/library.ts';
import { libraryMessage } from '../../contracts/library-message.ts';
import { plainSchema } from '../../contracts/plain-schema.ts';
import type { Contract, Message, Schema } from '../../contracts/types.ts';
import { type Finding, isError } from '../../model/finding.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { schemaIn } from '../../contracts/pact/document-kind.ts';
import { type ToolDefinition, toolsIn } from '../../protocols/vendors/tool-definition.ts';
import { createLinter, type LintOptions } from './lint-schema.ts';
import { lintTools } from './lint-tools.ts';

export interface LintFinding extends Finding {
  /** For a contract: the message, and its version, into whose accepted schema `path` points. */
  type?: string;
  version?: string;
}

export interface LintReport {
  /** No finding is an error. */
  ok: boolean;
  findings: LintFinding[];
}

/** Lints a JSON Schema, the export of a library's schema, a list of tools, or each direction and version of a contract. */
export function lint(
  source: Contract | Schema | readonly ToolDefinition[],
  options: LintOptions = {},
): LintReport {
  refuseUnknownOptions('lint', options, ['profile', 'skip']);
  const lintSchema = createLinter(options);
  function lintMessage(message: Message | undefined): LintFinding[] {
    if (!message) return [];
    const { type, versions } = message;
    if (versions.length === 0)
      return lintSchema(message.accepted()).map((finding) => ({ ...finding, type }));
    return versions.flatMap((version) =>
      lintSchema(message.accepted(version)).map((finding) => ({ ...finding, type, version })),
    );
  }
  const tools = isContract(source) || isStandardSchema(source) ? undefined : toolsIn(source);
  if (tools) {
    const findings = lintTools(tools, options).flatMap((each) => each.findings);
    return { ok: tools.length > 0 && !findings.some(isError), findings };
  }
  const findings = isContract(source)
    ? [source.message, source.response].flatMap(lintMessage)
    : lintSchema(
        isStandardSchema(source)
          ? libraryMessage('schema', source).accepted()
          : schemaIn(plainSchema(source)),
      );
  return { ok: !findings.some(isError), findings };
}
