import { isDeepStrictEqual } from 'node:util';
import { errorsFirst, type Finding, findingKey, isError } from '../../model/finding.ts';
import { foldName } from '../../support/resemblance.ts';
import { checkerOf } from '../checker.ts';
import { disputedIn } from '../resolve.ts';
import { attempt } from './logic/budget.ts';
import { not } from './logic/terms.ts';
import { SchemaPair } from './pair.ts';
import { type Breaks, listBreaks, MORE_BREAKS } from './report/breaks.ts';
import { completeBreaks } from './report/complete.ts';
import { lookalikeFindings } from './report/lookalikes.ts';
import { unprovedPlaces } from './report/losses.ts';
import { unprovedRules } from './report/rules.ts';
import { asUndeclared } from './report/undeclared.ts';
import { type Doubt, EMPTY, type SearchResult, unknown } from './search/theory.ts';
import type { Party, Proof, ProofFinding, ProveOptions } from './types.ts';
import { bigIntsIn } from '../digits.ts';
import { reachableNodes } from '../nodes.ts';
import { groupBy } from '../../support/lists.ts';

function undecided({ path, reason }: Doubt): Finding {
  const fix = 'Use the same constraints on both sides or simpler ones, or rely on samples.';
  return {
    code: 'proof-unknown',
    severity: 'warning',
    path,
    message: `could not be proved: ${reason}.`,
    fix,
  };
}

const ROUNDED_ALIKE = unknown(
  'the schemas name integers beyond 2^53 that differ only in their last digits',
);
const UNCONFIRMED = unknown('the validator did not confirm the message that was found');

/** The breaks to report, given the outcomes for all messages and for those with only declared fields. */
function breaksOf(pair: SchemaPair, all: SearchResult, declared: SearchResult): Breaks {
  const listed = (outcome: SearchResult, declaredOnly: boolean): Breaks =>
    outcome.status === 'found'
      ? listBreaks(pair, pair.sent(declaredOnly), outcome.value)
      : { findings: [], isComplete: true };
  const plain = listed(declared, true);
  if (all === declared || (plain.witness !== undefined && pair.terms.budget.left < 0)) return plain;
  const open = listed(all, false);
  if (declared.status === 'unknown') return open;

  const placeOf = ({ path, group }: Finding): string => foldName(group ?? path);
  const known = new Set(plain.findings.map(placeOf));
  const others = open.findings.filter((finding) => !known.has(placeOf(finding)));
  return {
    witness: plain.witness === undefined ? open.witness : plain.witness,
    findings: [...plain.findings, ...others.map((finding) => asUndeclared(pair, finding))],
    isComplete: plain.isComplete && open.isComplete,
  };
}

/** The search computes with doubles, so it takes two such integers for one. */
function hasRoundedAlike({ sender, receiver }: SchemaPair): boolean {
  const named = [sender, receiver].map(({ checker }) => bigIntsIn(reachableNodes(checker.root)));
  const read = groupBy(named[1] ?? [], Number);
  return !!named[0]?.some((sent) => read.get(Number(sent))?.some((each) => each !== sent));
}

/** What is wrong or unproved even if the receiver's schema rejects nothing. */
function remarksOn(pair: SchemaPair, declaredOnly: boolean): Finding[] {
  const remarks = unprovedRules(pair);
  attempt(
    () => {
      for (const finding of lookalikeFindings(pair)) remarks.push(finding);
      remarks.push(...unprovedPlaces(pair, pair.sent(declaredOnly)));
    },
    (reason) => remarks.push(undecided(unknown(reason))),
  );
  return remarks;
}

function distinct(findings: readonly ProofFinding[]): ProofFinding[] {
  const byKind = new Map<string, Finding>();
  for (const finding of findings) {
    const key = findingKey(finding) + finding.fix;
    if (!byKind.has(key)) byKind.set(key, finding);
  }
  return [...byKind.values()];
}

function proveAsRead(sender: Party, receiver: Party, options: ProveOptions): Proof {
  const pair = new SchemaPair(sender, receiver, options);
  const { declaredOnly = false, exhaustive = false } = options;
  const rejected = (isDeclared: boolean): SearchResult =>
    pair.find(() => [pair.sent(isDeclared), not(pair.atMost.termOf(pair.receiver.checker.root))]);

  const isSame = isDeepStrictEqual(sender.schema, receiver.schema);
  const all = isSame ? EMPTY : rejected(declaredOnly);
  if (all.status !== 'unknown') pair.refill();
  // A witness of declared fields is the more convincing one, so it is looked for whenever there is any.
  const declared = declaredOnly || all === EMPTY ? all : rejected(true);

  pair.refill();
  const remarks = remarksOn(pair, declaredOnly);
  const { witness, findings: breaks, isComplete } = breaksOf(pair, all, declared);
  if (!isSame && hasRoundedAlike(pair)) remarks.push(undecided(ROUNDED_ALIKE));
  if (witness !== undefined && !isComplete) remarks.push({ ...MORE_BREAKS });
  if (all !== EMPTY && breaks.length === 0) {
    remarks.push(undecided(all.status === 'unknown' ? all : UNCONFIRMED));
  }

  const findings = errorsFirst(distinct([...breaks, ...remarks]));
  const isSure = findings.every(({ code }) => code !== 'proof-unknown');
  if (witness !== undefined) {
    const isExhaustive =
      exhaustive && completeBreaks(pair, findings, declaredOnly) && isComplete && isSure;
    // Where the first search saw no reason for this warning, only a waiver makes it matter.
    const first = findings.find(isError);
    if (!isExhaustive && isComplete && first) (first.behind ??= []).push({ ...MORE_BREAKS });
    for (const finding of findings) if (finding.witness === witness) delete finding.witness;
    return {
      ok: false,
      verdict: 'breaking',
      witness,
      findings: errorsFirst(findings),
      isExhaustive,
    };
  }
  const isProved = all === EMPTY && findings.every(isError);
  return {
    ok: isProved && findings.length === 0,
    verdict: isProved ? 'compatible' : 'unknown',
    findings,
    ...(findings.some(isError) && { isExhaustive: all === EMPTY && isSure }),
  };
}

/** The first fault that only shows when the sender's disputed keywords are read in another way. */
function faultInOtherReading(
  sender: Party,
  receiver: Party,
  options: ProveOptions,
  known: Proof,
): Finding | undefined {
  const keyOf = ({ code, path }: Finding): string => `${code} ${path}`;
  const told = new Set(known.findings.map(keyOf));
  for (const reading of ['literal', 'enforced'] as const) {
    const reader = options.hasOneOwner ? { ...receiver, reading } : receiver;
    const { findings } = proveAsRead({ ...sender, reading }, reader, options);
    const fault = findings.find((finding) => !told.has(keyOf(finding)));
    if (fault) return fault;
  }
  return undefined;
}

/** Is every message of `sender` accepted by `receiver`? Throws an InputError for a malformed schema. */
export function proveParties(sender: Party, receiver: Party, options: ProveOptions = {}): Proof {
  const proof = proveAsRead(sender, receiver, options);
  const disputed = disputedIn(checkerOf(sender).root);
  if (disputed === undefined || (proof.verdict !== 'compatible' && !proof.isExhaustive))
    return proof;
  // A sender whose validator ignores a keyword may send what that keyword rules out.
  const fault = faultInOtherReading(sender, receiver, options, proof);
  if (!fault) return proof;
  const reason = `it depends on keywords in the sender's schema, such as ${disputed}, that validators of its draft may ignore`;
  const fix =
    'Declare draft 2020-12 in that schema, or move each $ref that has keywords beside it into an allOf.';
  return {
    ...proof,
    ok: false,
    verdict: proof.verdict === 'breaking' ? 'breaking' : 'unknown',
    findings: [...proof.findings, { ...undecided(unknown(reason)), path: fault.path, fix }],
    ...(proof.isExhaustive && { isExhaustive: false }),
  };
}
