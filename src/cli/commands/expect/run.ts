import { loadConfig } from '../../../config/load-config.ts';
import { type State, statesOf } from '../../../checks/expect/examples.ts';
import { madeUpExample } from '../../../checks/expect/made-up.ts';
import { parseJson, readDocument } from '../../../support/files/read-document.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { InputError, within } from '../../../support/input-error.ts';
import type { Json, JsonObject } from '../../../support/json.ts';
import { nameAt } from '../../../support/shape.ts';
import type { Part } from '../../../contracts/pact/model.ts';
import type { NewInteraction } from '../../../contracts/pact/write/new-interaction.ts';
import { savePact } from '../../../contracts/pact/write/save-pact.ts';
import { requestOfType } from '../../../contracts/place-rules.ts';
import { withMoreRules } from '../../../contracts/with-rules.ts';
import { checkerOf, type CheckOptions } from '../../../schema/checker.ts';
import { rulesAt } from '../../../schema/extension.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import type { RequestSchema } from '../../../schema/rules/inspect.ts';
import { compileRule } from '../../../schema/rules/rules.ts';
import type { ReportFlags } from '../../options.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import type { CheckResult } from '../../reports/report.ts';
import { readTypedSchema } from '../../typed-schema.ts';
import { printable } from '../../../support/text.ts';

interface ExpectFlags extends ReportFlags {
  receiver: string;
  sender: string;
  type: string;
  schema: string;
  rule?: string[];
  example?: string[];
  requestSchema?: string;
  requestExample?: string[];
  state?: string[];
  metadata?: string[];
  pacts?: string;
  config?: string;
}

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
  /** The examples of the request. */
  answered?: readonly Json[];
}

async function readPart(
  schemaFile: string,
  exampleFiles: readonly string[] | undefined,
  reader: string,
  refusals: CheckResult[],
  { rules, request, answered = [] }: PartRules,
): Promise<Part> {
  const expected = withMoreRules(await readTypedSchema(schemaFile), rulesAt(rules, '--rule'));
  for (const rule of expected.rules ?? [])
    compileRule(rule, resolveSchema(expected.schema), request);
  // The examples of a call belong together in the order in which they are given.
  const requestAt = (index: number): CheckOptions['request'] =>
    index < answered.length ? { body: answered[index] } : undefined;
  const part: Part = { expected, examples: [], metadata: {} };
  if (!exampleFiles)
    part.examples.push(within(schemaFile, () => madeUpExample(expected, requestAt(0))));
  const checker = checkerOf(expected);
  for (const [index, file] of (exampleFiles ?? []).entries()) {
    const example = await readDocument(file);
    const findings = checker.check(example, { reader, request: requestAt(index), values: true });
    if (findings.some(isError)) refusals.push({ name: file, file, outcome: 'broken', findings });
    part.examples.push(example);
  }
  return part;
}

async function readInteraction(
  flags: ExpectFlags,
  refusals: CheckResult[],
): Promise<NewInteraction> {
  const common = {
    provider: nameAt(flags.sender, '--sender'),
    type: nameAt(flags.type, '--type'),
    states: statesOf(flags.state?.map(stateOf)),
  };
  if (flags.requestExample && flags.requestSchema === undefined) {
    throw new InputError('--request-example needs --request-schema.');
  }
  const request =
    flags.requestSchema === undefined
      ? undefined
      : await readPart(flags.requestSchema, flags.requestExample, flags.sender, refusals, {
          request: 'none',
        });
  const part = await readPart(flags.schema, flags.example, flags.receiver, refusals, {
    rules: flags.rule,
    request: request?.expected ? resolveSchema(request.expected.schema) : requestOfType(flags.type),
    // A real reply does not answer a request that is made up.
    answered: flags.example && !flags.requestExample ? [] : (request?.examples ?? []),
  });
  const received = { ...part, metadata: metadataOf(flags.metadata) };
  return request
    ? { ...common, kind: 'call', request, response: received }
    : { ...common, kind: 'message', message: received };
}

export async function run(flags: ExpectFlags): Promise<void> {
  const { pacts } = await loadConfig(flags);
  const pair = { consumer: nameAt(flags.receiver, '--receiver'), provider: flags.sender };
  const refusals: CheckResult[] = [];
  const interaction = await readInteraction(flags, refusals);
  const [from, to] = flags.requestSchema
    ? [flags.receiver, flags.sender]
    : [flags.sender, flags.receiver];
  const route = formatRoute({ from, to, type: flags.type });
  const title = `expect ${route}`;
  if (refusals.length > 0) {
    const summary = 'An example does not meet the schema, so nothing was written.';
    const json = { ok: false, findings: refusals.flatMap((each) => each.findings) };
    const explain = ({ name, findings }: CheckResult): string =>
      `${printable(name)} does not meet the schema, so nothing was written:\n${formatFindings(findings)}`;
    return finishCheck(flags, { title, outcome: 'broken', summary, results: refusals }, json, () =>
      refusals.map(explain).join('\n'),
    );
  }
  const file = savePact(pacts, pair, 'command', [interaction]);
  const report = { title, outcome: 'holds', summary: `Written to ${file}.`, results: [] } as const;
  const text = `${route}\n  written to ${printable(file)}`;
  finishCheck(flags, report, { ok: true, file, findings: [] }, () => text);
}
