import { loadConfig } from '../../../config/load-config.ts';
import { type State, statesOf } from '../../../checks/expect/examples.ts';
import { madeUpExample } from '../../../checks/expect/made-up.ts';
import { withPlaceholders } from '../../../checks/expect/placeholders.ts';
import { parseJson, readDocument } from '../../../support/files/read-document.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { InputError, within } from '../../../support/input-error.ts';
import type { Json, JsonObject } from '../../../support/json.ts';
import { nameAt } from '../../../support/shape.ts';
import type { Part } from '../../../contracts/pact/model.ts';
import {
  type NewInteraction,
  withExamples,
} from '../../../contracts/pact/write/new-interaction.ts';
import { savePact } from '../../../contracts/pact/write/save-pact.ts';
import { requestOfType } from '../../../contracts/place-rules.ts';
import { withMoreRules } from '../../../contracts/with-rules.ts';
import { checkerOf, type CheckOptions } from '../../../schema/checker.ts';
import { rulesAt } from '../../../schema/extension.ts';
import { withPlaces } from '../../../schema/prove/mend.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import type { RequestSchema } from '../../../schema/rules/inspect.ts';
import { compileRule } from '../../../schema/rules/rules.ts';
import type { OwnCode } from '../../../contracts/receiver-program/own-code.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import { drop, WRITER } from './drop.ts';
import type { ExpectFlags } from './flags.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import type { CheckResult } from '../../reports/report.ts';
import { readModelSchema, readTypedSchema } from '../../typed-schema.ts';
import { printable } from '../../../support/text.ts';

function metadataOf(pairs: readonly string[] = []): JsonObject {
  const entries = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new InputError(`--metadata ${pair}: write it as key=value.`);
    return [key, value];
  });
  return Object.fromEntries(entries) as JsonObject;
}

const stateOf = (text: string): State =>
  text.startsWith('{') ? (within('--state', () => parseJson(text)) as State) : text;

interface PartRules {
  rules?: readonly string[] | undefined;
  request: RequestSchema;
  /** The examples of the request. One that is made up gains the fields that the rules read. */
  answered?: Json[];
  isRequestMadeUp?: boolean;
}

async function readPart(
  [source, schema]: [name: string, MessageSchema],
  exampleFiles: readonly string[] | undefined,
  reader: string,
  refusals: CheckResult[],
  { rules, request, answered = [], isRequestMadeUp }: PartRules,
): Promise<Part> {
  const expected = withMoreRules(schema, rulesAt(rules, '--rule'));
  for (const rule of expected.rules ?? [])
    compileRule(rule, resolveSchema(expected.schema), request);
  if (isRequestMadeUp && typeof request === 'object') {
    const places = checkerOf(expected).rules?.places.request ?? [];
    answered[0] = withPlaces(request, answered[0] ?? null, places, 'example');
  }
  // The examples of a call belong together in the order in which they are given.
  const requestAt = (index: number): CheckOptions['request'] =>
    // A real reply does not answer a request that is made up.
    index < answered.length && !(isRequestMadeUp && exampleFiles)
      ? { body: answered[index] }
      : undefined;
  const part: Part = { expected, examples: [], metadata: {} };
  if (!exampleFiles)
    part.examples.push(within(source, () => madeUpExample(expected, requestAt(0))));
  const checker = checkerOf(expected);
  for (const [index, file] of (exampleFiles ?? []).entries()) {
    const example = await readDocument(file);
    const findings = checker.check(example, { reader, request: requestAt(index), values: true });
    if (findings.some(isError)) refusals.push({ name: file, file, outcome: 'broken', findings });
    part.examples.push(example);
  }
  return part;
}

async function readRequestSchema(flags: ExpectFlags): Promise<[string, MessageSchema] | undefined> {
  const { requestSchema: file, requestPydantic: model } = flags;
  if (file !== undefined) return [file, await readTypedSchema(file)];
  if (model !== undefined) return [model, await readModelSchema(model, 'sentBy', flags.python)];
  if (flags.requestExample) throw new InputError('--request-example needs --request-schema.');
  return undefined;
}

async function readInteraction(
  flags: ExpectFlags,
  refusals: CheckResult[],
  ofModel: MessageSchema | undefined,
): Promise<NewInteraction> {
  const common = {
    provider: nameAt(flags.sender, '--sender'),
    type: nameAt(flags.type, '--type'),
    states: statesOf(flags.state?.map(stateOf)),
  };
  const source = flags.schema ?? flags.pydantic;
  if (source === undefined) throw new InputError('Give --schema FILE, or --pydantic MODULE:CLASS.');
  const schema = ofModel ?? (await readTypedSchema(source));
  const asked = await readRequestSchema(flags);
  const request =
    asked &&
    (await readPart(asked, flags.requestExample, common.provider, refusals, { request: 'none' }));
  const part = await readPart([source, schema], flags.example, flags.receiver, refusals, {
    rules: flags.rule,
    request: request?.expected
      ? resolveSchema(request.expected.schema)
      : requestOfType(common.type),
    answered: request?.examples ?? [],
    isRequestMadeUp: !flags.requestExample,
  });
  const received = { ...part, metadata: metadataOf(flags.metadata) };
  return request
    ? { ...common, kind: 'call', request, response: received }
    : { ...common, kind: 'message', message: received };
}

/** A pact is committed and published, so the credentials in real examples stay out of it. */
function withoutCredentials(interaction: NewInteraction, flags: ExpectFlags): NewInteraction {
  const files =
    interaction.kind === 'message' ? [flags.example] : [flags.requestExample, flags.example];
  return withExamples(interaction, ({ expected, examples }, part) =>
    expected && files[part]
      ? examples.map((each) => withPlaceholders(interaction.type, expected, each, flags.keep))
      : examples,
  );
}

async function write(flags: ExpectFlags, folder: string, code?: OwnCode): Promise<void> {
  const refusals: CheckResult[] = [];
  const interaction = await readInteraction(flags, refusals, code?.schemas[0]);
  const pair = { consumer: flags.receiver, provider: interaction.provider };
  const [from, to] =
    interaction.kind === 'call' ? [pair.consumer, pair.provider] : [pair.provider, pair.consumer];
  const route = formatRoute({ from, to, type: interaction.type });
  const title = `expect ${route}`;
  function refuse(summary: string, results: CheckResult[], fault: string): void {
    const json = { ok: false, findings: results.flatMap((each) => each.findings) };
    const explain = ({ name, findings }: CheckResult): string =>
      `${printable(name)} ${fault}, so nothing was written:\n${formatFindings(findings)}`;
    const report = {
      title,
      outcome: 'broken',
      summary: `${summary} ${fault}, so nothing was written.`,
      results,
    } as const;
    finishCheck(flags, report, json, () => results.map(explain).join('\n'));
  }
  if (refusals.length > 0) return refuse('An example', refusals, 'does not meet the schema');
  const tried =
    code && (await (await import('./own-code.ts')).tryOwnCode(code, interaction, flags));
  if (tried?.outcome === 'broken')
    return refuse('The receiver', [tried], 'fails on what its schema allows');

  const file = savePact(folder, pair, WRITER, [withoutCredentials(interaction, flags)]);
  const report = { title, outcome: 'holds', summary: `Written to ${file}.`, results: [] } as const;
  const evidence = code?.hasHandlers && tried?.evidence ? [tried.evidence] : [];
  const text = [route, ...evidence, `written to ${file}`].map(printable).join('\n  ');
  finishCheck(flags, report, { ok: true, file, findings: [] }, () => text);
}

export async function run(flags: ExpectFlags): Promise<void> {
  const { pacts } = await loadConfig(flags);
  nameAt(flags.receiver, '--receiver');
  if (flags.drop) return drop(pacts, flags, flags.drop);
  const hasCode = (flags.pydantic ?? flags.command ?? flags.handler) !== undefined;
  if (flags.skip && (flags.handler ?? flags.command) === undefined) {
    throw new InputError('--skip needs --handler or --command.');
  }
  const code = hasCode ? await (await import('./own-code.ts')).start(flags) : undefined;
  try {
    await write(flags, pacts, code);
  } finally {
    await code?.close();
  }
}
