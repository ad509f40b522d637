import type { KeptMessage } from '../../broker/protocol/kept-samples.ts';
import { type Finding, inMetadata, isError } from '../../model/finding.ts';
import type { Json, JsonObject } from '../../support/json.ts';
import { valueAt } from '../../support/pointer.ts';
import type { Checker, CheckOptions } from '../../schema/checker.ts';
import { warningsOn } from '../../schema/diagnosis/diagnose.ts';
import { show } from '../../schema/diagnosis/fault.ts';
import { despiteMasks, optionsFor } from '../../traffic/masking/masked-body.ts';
import type { VerifyCase, OwnSchemaCheck } from './case.ts';
import { headerFindings, statusFinding } from './envelope-findings.ts';
import type { OwnSchema } from './own-schemas.ts';
import type { SenderReply, WireBody } from './senders/sender.ts';
import type { Stock } from './stock/stock.ts';
import { wireBody } from './wire-body.ts';
import { cloneAsRead } from '../../support/numerals.ts';

const KEPT_SAMPLES = 3;
/** A message with such a finding cannot be walked. */
const UNCHECKED = new Set(['pattern-timeout', 'too-deep']);

/** What one reply showed, before waivers. */
export interface ReplyJudgement {
  /** In the order of the cases. */
  byCase: Finding[][];
  /** What is wrong with it whoever receives it. */
  faults: Finding[];
  /** Unmasked. Absent when the reply is no JSON document. */
  message?: KeptMessage;
}

/** What a contract's own validator has against a body. */
async function refusalOf(
  parse: OwnSchema['parse'],
  body: Json,
  options: CheckOptions,
): Promise<Finding[]> {
  // Without values, since a refinement's own words may quote them, and the finding is published.
  // With a copy, since user code may change what it is given.
  const parsed = await parse?.(cloneAsRead(body), options);
  // With a value, only look-alike fields and rules stand against it, and the checker has judged those.
  if (!parsed || parsed.ok || 'value' in parsed) return [];
  return parsed.findings.map((finding) => {
    const value = valueAt(body, finding.path);
    return value === undefined ? finding : { ...finding, actual: show(value) };
  });
}

/** `findings`, and those of `more` that tell of another fault. */
function joined(findings: Finding[], more: Finding[]): Finding[] {
  const keyOf = ({ code, path, rule }: Finding): string => `${code} ${path} ${rule}`;
  const told = new Set(findings.map(keyOf));
  return [...findings, ...more.filter((finding) => !told.has(keyOf(finding)))];
}

export async function checkOwn(
  { schema, checker }: OwnSchemaCheck,
  body: Json,
  request?: CheckOptions['request'],
): Promise<Finding[]> {
  const otherVersion = schema.otherVersion?.(body);
  if (otherVersion) return [otherVersion];
  const isOwnSchema = schema.direction === 'sends';
  const reader = isOwnSchema ? `${schema.agent}'s own schema` : schema.agent;
  const findings = checker.check(body, { reader, isOwnSchema, request, values: true });
  // A waived fault of a request must not hide what the callee's own code has against it.
  if (findings.length > 0 && schema.direction === 'sends') return findings;
  return joined(findings, await refusalOf(schema.parse, body, { reader, isOwnSchema, request }));
}

function bodyFindings(wire: WireBody, checker: Checker, options: CheckOptions): Finding[] {
  if (!('body' in wire)) return [wire.fault];
  const findings = checker.check(wire.body, { ...options, values: true });
  return findings.length > 0 ? findings : warningsOn(checker.root, wire.body);
}

function noteCoverage({ coverage }: VerifyCase, body: Json, findings: readonly Finding[]): void {
  if (!findings.some(({ code }) => UNCHECKED.has(code))) coverage?.add(body);
}

/** What a receiver finds in a message of an earlier run, without what only its masks cause. */
export async function judgeKept(
  each: VerifyCase,
  message: KeptMessage,
  request: CheckOptions['request'],
): Promise<Finding[]> {
  const { route, checker, metadataChecker, validators, own } = each;
  const { body, metadata = {}, metadataMarks = {}, redacted = [] } = message;
  const options = { reader: route.to, request, values: true };
  let findings = checker?.check(body, optionsFor(message, options)) ?? [];
  noteCoverage(each, body, findings);
  for (const { receive } of validators) {
    // The checker has judged the rules, and knows which of them the masks hide.
    const refused = (await refusalOf(receive, body, { reader: route.to })).filter(
      ({ rule }) => !rule,
    );
    findings = joined(findings, despiteMasks(refused, message));
  }
  if (own && own.kept.length < KEPT_SAMPLES && redacted.length === 0) own.kept.push(body);
  const ofMetadata = metadataChecker?.check(metadata, optionsFor(metadataMarks, options)) ?? [];
  return [...findings, ...ofMetadata.map(inMetadata)];
}

async function receiverFindings(
  { interaction, route, checker, metadataChecker, validators }: VerifyCase,
  reply: SenderReply,
  wire: WireBody,
  request: CheckOptions['request'],
): Promise<Finding[]> {
  const options = { reader: route.to, request };
  // To Pact's own matching, an empty body is a null one.
  const isNull = interaction.origin === 'lifted' && 'isEmpty' in wire;
  const metadata = metadataChecker?.check(reply.metadata ?? {}, { reader: route.to, values: true });
  let findings = checker ? bodyFindings(isNull ? { body: null } : wire, checker, options) : [];
  if ('body' in wire) {
    for (const { receive } of validators) {
      findings = joined(findings, await refusalOf(receive, wire.body, options));
    }
  }
  return [...findings, ...(metadata?.map(inMetadata) ?? [])];
}

/** Holds one reply against the sender's own schema, and against each interaction that shares it. */
export async function judgeReply(
  reply: SenderReply,
  cases: readonly VerifyCase[],
  stock: Stock,
  stateValues: JsonObject,
  asked: Json | undefined,
): Promise<ReplyJudgement> {
  // Where there was no request, a rule about one cannot be evaluated, and fails.
  const request = { body: asked ?? null };
  const { findings: given } = reply;
  if (given) {
    // Another caller may be content with text.
    const faults = given.filter((each) => isError(each) && each.code !== 'no-structured-content');
    return { byCase: cases.map(() => given), faults };
  }
  const wire = reply.wire ?? wireBody(reply);
  const ownFindings = new Map<OwnSchemaCheck, Finding[]>();

  async function heldAgainst(own: OwnSchemaCheck | undefined): Promise<Finding[]> {
    if (!own) return [];
    let findings = ownFindings.get(own);
    if (!findings) {
      findings = 'body' in wire ? await checkOwn(own, wire.body, request) : [wire.fault];
      ownFindings.set(own, findings);
      own.samples++;
      if (findings.length > 0) own.failed++;
      else if ('body' in wire && own.kept.length < KEPT_SAMPLES) own.kept.push(wire.body);
    }
    return findings;
  }

  const byCase: Finding[][] = [];
  const faultsByCase: Finding[][] = [];
  for (const each of cases) {
    const { interaction } = each;
    const http = interaction.kind === 'http' ? interaction.http : undefined;
    const wrongStatus = http && statusFinding(http, reply);
    if (wrongStatus) return { byCase: cases.map(() => [wrongStatus]), faults: [wrongStatus] };
    const headers = http ? headerFindings(http, reply) : [];
    const found =
      interaction.origin === 'stock'
        ? await stock.judgeMessage(interaction, reply, stateValues)
        : [...headers, ...(await receiverFindings(each, reply, wire, request))];
    if ('body' in wire) noteCoverage(each, wire.body, found);
    const own = await heldAgainst(each.own);
    // One fault is told once, in the receiver's words.
    const all = 'body' in wire || found.length === 0 ? joined(found, own) : found;
    byCase.push(all);
    faultsByCase.push('body' in wire ? [...headers, ...own] : all);
  }
  const [faults = []] = faultsByCase.every((each) => each.length > 0) ? faultsByCase : [];
  const message = 'body' in wire ? { body: wire.body, metadata: reply.metadata } : undefined;
  return { byCase, faults, message };
}
