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
import { checkerOf } from '../../../schema/checker.ts';
import { warningsOn } from '../../../schema/diagnosis/diagnose.ts';
import { unparsedMessage } from '../../../schema/diagnosis/json-text.ts';
import type { Message } from '../../../contracts/types.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import type { Eventually } from '../../../support/eventually.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { count, printable } from '../../../support/text.ts';

interface CheckFlags extends ReportFlags {
  schema?: string;
  pydantic?: string;
  python?: string;
  request?: string;
}

type BodyJudge = (body: unknown) => Eventually<Finding[]>;

async function checkFile(judge: BodyJudge, file: string, name: string): Promise<Finding[]> {
  const text = isYamlFile(file) ? undefined : readJsonText(file, HEAP_SHARES.message);
  const body =
    text === undefined ? await readDocument(file) : within(name, () => parseIfJson(text));
  if (body === undefined) return [unparsedMessage(text ?? '')];
  return judge(body);
}

async function bySchema(file: string, requestFile?: string): Promise<BodyJudge> {
  const checker = checkerOf(await readTypedSchema(file));
  const request = requestFile === undefined ? undefined : { body: await readDocument(requestFile) };
  const needy = checker.rules?.all.find(({ readsRequest }) => readsRequest);
  if (needy && !request) {
    throw new InputError(`The rule \`${needy.rule}\` reads the request. Give it with --request.`);
  }
  return (body) => {
    const findings = checker.check(body, { request, values: true });
    return findings.length > 0 ? findings : warningsOn(checker.root, body);
  };
}

/** The model itself judges, so its validators count too. */
async function byModel(
  model: string,
  python: string | undefined,
  body: unknown,
): Promise<Finding[]> {
  const { startModels } = await import('../../../contracts/receiver-program/own-code.ts');
  const code = await startModels({ pydantic: [model], python });
  try {
    const message = code.messageFor(model, code.schemas[0] as MessageSchema) as Message;
    const parsed = await message.receive(body, { values: true });
    return parsed.ok ? [] : parsed.findings;
  } finally {
    await code.close();
  }
}

export async function run(file: string, flags: CheckFlags): Promise<void> {
  tuneOptimiser();
  const name = nameOfFile(file);
  const source = flags.schema ?? flags.pydantic;
  if (source === undefined) throw new InputError('Give --schema FILE, or --pydantic MODULE:CLASS.');
  const judge: BodyJudge =
    flags.schema === undefined
      ? (body) => byModel(source, flags.python, body)
      : await bySchema(source, flags.request);
  const findings = await checkFile(judge, file, name);
  const ok = !findings.some(isError);
  const outcome = ok ? 'holds' : 'broken';
  const summary = ok
    ? `${name} meets ${source}${findings.length > 0 ? `, with ${count(findings.length, 'warning')}` : ''}`
    : `${name} has ${count(findings.length, 'fault')}`;
  const results = [{ name, outcome, findings, file }] as const;
  finishCheck(
    flags,
    { title: 'check', outcome, summary: `${summary}.`, results },
    { ok, findings },
    () => printable(summary) + (findings.length === 0 ? '.' : `:\n${formatFindings(findings)}`),
  );
}
