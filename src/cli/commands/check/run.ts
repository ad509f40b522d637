import {
  isYamlFile,
  nameOfFile,
  parseJson,
  readDocument,
  readText,
} from '../../../support/files/read-document.ts';
import type { Finding } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { within } from '../../../support/input-error.ts';
import { type Checker, checkerOf } from '../../../schema/checker.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { count, printable } from '../../../support/text.ts';

interface CheckFlags extends ReportFlags {
  schema: string;
}

async function checkFile(checker: Checker, file: string, name: string): Promise<Finding[]> {
  if (isYamlFile(file)) return checker.check(await readDocument(file), { values: true });
  const text = readText(file);
  // A model's answer saved as it came is no JSON, but its fault is one that we can name.
  const fenced = /^\s*[^\s"[{]/.test(text) && checker.check(text);
  if (fenced && fenced[0]?.code === 'fenced-json') return fenced;
  return checker.check(
    within(name, () => parseJson(text)),
    { values: true },
  );
}

export async function run(file: string, flags: CheckFlags): Promise<void> {
  tuneOptimiser();
  const name = nameOfFile(file);
  const findings = await checkFile(checkerOf(await readTypedSchema(flags.schema)), file, name);
  const ok = findings.length === 0;
  const outcome = ok ? 'holds' : 'broken';
  const summary = ok
    ? `${name} meets ${flags.schema}`
    : `${name} has ${count(findings.length, 'fault')}`;
  const results = [{ name, outcome, findings, file }] as const;
  finishCheck(
    flags,
    { title: 'check', outcome, summary: `${summary}.`, results },
    { ok, findings },
    () => printable(summary) + (ok ? '.' : `:\n${formatFindings(findings)}`),
  );
}
