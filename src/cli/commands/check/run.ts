import {
  isYamlFile,
  nameOfFile,
  parseIfJson,
  readDocument,
  readJsonText,
} from '../../../support/files/read-document.ts';
import { HEAP_SHARES } from '../../../support/files/memory.ts';
import { type Finding, isError } from '../../../model/finding.ts';
import { formatFindings } from '../../../model/format.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { type Checker, checkerOf } from '../../../schema/checker.ts';
import { warningsOn } from '../../../schema/diagnosis/diagnose.ts';
import { unparsedMessage } from '../../../schema/diagnosis/json-text.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { count, printable } from '../../../support/text.ts';

interface CheckFlags extends ReportFlags {
  schema: string;
  request?: string;
}

async function checkFile(checker: Checker, file: string, name: string, requestFile?: string): Promise<Finding[]> {
  const request = requestFile === undefined ? undefined : { body: await readDocument(requestFile) };
  const needy = checker.rules?.all.find(({ readsRequest }) => readsRequest);
  if (needy && !request) {
    throw new InputError(`The rule \`${needy.rule}\` reads the request. Give it with --request.`);
  }
  const text = isYamlFile(file) ? undefined : readJsonText(file, HEAP_SHARES.message);
  const body =
    text === undefined ? await readDocument(file) : within(name, () => parseIfJson(text));
  if (body === undefined) return [unparsedMessage(text ?? '')];
  const findings = checker.check(body, { request, values: true });
  return findings.length > 0 ? findings : warningsOn(checker.root, body);
}

export async function run(file: string, flags: CheckFlags): Promise<void> {
  tuneOptimiser();
  const name = nameOfFile(file);
  const findings = await checkFile(checkerOf(await readTypedSchema(flags.schema)), file, name, flags.request);
  const ok = !findings.some(isError);
  const outcome = ok ? 'holds' : 'broken';
  const summary = ok
    ? `${name} meets ${flags.schema}${findings.length > 0 ? `, with ${count(findings.length, 'warning')}` : ''}`
    : `${name} has ${count(findings.length, 'fault')}`;
  const results = [{ name, outcome, findings, file }] as const;
  finishCheck(
    flags,
    { title: 'check', outcome, summary: `${summary}.`, results },
    { ok, findings },
    () => printable(summary) + (findings.length === 0 ? '.' : `:\n${formatFindings(findings)}`),
  );
}
