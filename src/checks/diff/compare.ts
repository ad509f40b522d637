import type { Json } from '../../support/json.ts';
import type { Outcome } from '../../model/outcome.ts';
import { proveParties } from '../../schema/prove/prove.ts';
import type { Party, ProofFinding } from '../../schema/prove/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import type {
  Change,
  Counterpart,
  DiffFinding,
  DiffOptions,
  OwnerRole,
  DiffSubject,
} from './types.ts';
import { compareMeaning } from './meaning.ts';
import { isBreak, isOptionalField, withoutSharedLosses } from './what-counts.ts';

export interface SubjectDiff {
  change: Change;
  findings: DiffFinding[];
  /** Whether it stays open if a counterpart breaks. */
  isUndecided: boolean;
}

/** The keyword behind a code, where there is just one. A reader of a diff has the schema before them. */
const KEYWORD_OF_CODE = new Map([
  ['missing-field', 'required'],
  ['too-short', 'minLength'],
  ['too-long', 'maxLength'],
  ['too-few-items', 'minItems'],
  ['too-few-fields', 'minProperties'],
  ['too-many-fields', 'maxProperties'],
  ['not-a-multiple', 'multipleOf'],
  ['duplicate-items', 'uniqueItems'],
]);

const WORDING = {
  'old-senders': {
    from: 'old',
    to: 'new',
    whom: 'old senders',
    remedy: 'Keep accepting it, or change the senders first.',
  },
  'old-receivers': {
    from: 'new',
    to: 'old',
    whom: 'old receivers',
    remedy: 'Keep to the old schema, or change the receivers first.',
  },
};

const isCounterpartOf = (role: OwnerRole, whom: Counterpart): boolean =>
  role !== (whom === 'old-senders' ? 'sender' : 'receiver');

interface CounterpartEffect {
  whom: Counterpart;
  findings: DiffFinding[];
  outcome: Outcome;
  witness?: Json;
  /** The old receiver refuses a new optional field, so whoever uses that must wait for the new one. */
  hasNewOption: boolean;
}

function effectOn(
  breaks: Counterpart,
  { name, role }: DiffSubject,
  [sender, receiver]: [Party, Party],
  options: DiffOptions,
): CounterpartEffect {
  const { from, to, whom, remedy } = WORDING[breaks];
  const isCounterpart = isCounterpartOf(role, breaks);
  const proof = proveParties(sender, receiver, {
    declaredOnly: options.declaredOnly || !isCounterpart,
    senderName: `the ${from} sender`,
    receiverName: `the ${to} receiver`,
    maxSteps: options.maxSteps,
    hasOneOwner: true,
  });
  const isNewOption = (finding: ProofFinding): boolean =>
    !isCounterpart && breaks === 'old-receivers' && isOptionalField(finding, sender);
  const told = proof.findings.filter((finding) => !isNewOption(finding));
  const hasNewOption = told.length < proof.findings.length;
  const firstBreak = told.find((finding) => isBreak(finding, sender, receiver));
  const findings = told.map((listed): DiffFinding => {
    // `behind` holds the findings that show once this one is waived, and a diff has no waivers.
    const { behind: _, ...finding } = listed;
    const located = { ...finding, subject: name, breaks };
    if (!isBreak(finding, sender, receiver)) return { ...located, severity: 'warning' };
    const keyword = KEYWORD_OF_CODE.get(finding.code);
    const cause = `The ${to} schema rejects that${keyword ? ` (${keyword})` : ''}, which breaks`;
    const effect = `${finding.code === 'lookalike-field' ? 'That breaks' : cause} ${whom}${name && ` of ${name}`}.`;
    const fix = `${remedy} For senders: ${finding.fix}`;
    return {
      ...located,
      severity: isCounterpart ? 'error' : 'warning',
      message: `${finding.message} ${effect}`,
      fix,
      ...(!isCounterpart && { isReverse: true }),
    };
  });
  if (firstBreak) {
    // The proof's own witness may show only something that is no break here.
    const witness =
      firstBreak === proof.findings[0] ? proof.witness : (firstBreak.witness ?? proof.witness);
    return { whom: breaks, findings, outcome: 'broken', witness, hasNewOption };
  }
  const isSettled =
    proof.verdict !== 'unknown' && told.every(({ code }) => code === 'undeclared-field');
  return { whom: breaks, findings, outcome: isSettled ? 'holds' : 'undecided', hasNewOption };
}

/** Where only a rule is in doubt, the safe order is known: it is the same as for a break. */
function atWorst(effect: CounterpartEffect): CounterpartEffect {
  const doubts = effect.findings.filter(({ code }) => code !== 'undeclared-field');
  const isOfRules = doubts.length > 0 && doubts.every(({ code }) => code === 'unproved-rule');
  return isOfRules ? { ...effect, outcome: 'broken' } : effect;
}

function deployFirst(
  senders: CounterpartEffect,
  receivers: CounterpartEffect,
): Change['deployFirst'] {
  if (senders.outcome === 'undecided' || receivers.outcome === 'undecided') return 'unknown';
  // A new field may stand in for one that went, and then senders cannot move first.
  const isReplaced =
    receivers.hasNewOption && senders.findings.some(({ code }) => code === 'extra-field');
  if (senders.outcome === 'broken')
    return receivers.outcome === 'broken' || isReplaced ? 'neither' : 'senders';
  return receivers.outcome === 'broken' || receivers.hasNewOption ? 'receivers' : 'either';
}

function notCompared(subject: string): DiffFinding {
  const message = 'has changed in a way that no schema describes.';
  const fix = 'Verify the new pact against its provider.';
  return { code: 'not-compared', severity: 'warning', path: '', message, fix, subject };
}

function compareShapes(
  old: DiffSubject,
  current: DiffSubject,
  options: DiffOptions,
): SubjectDiff | undefined {
  const differs = (part: 'party' | 'details'): boolean =>
    canonicalJson(old[part]) !== canonicalJson(current[part]);
  const { name: subject, role } = current;
  const change: Change = { subject, change: 'changed', deployFirst: 'unknown' };
  const uncompared = differs('details') ? [notCompared(subject)] : [];
  if (!old.party || !current.party || !differs('party')) {
    return uncompared.length > 0 ? { change, findings: uncompared, isUndecided: true } : undefined;
  }
  const before = withoutSharedLosses(old.party, current.party);
  const after = withoutSharedLosses(current.party, old.party);
  const senders = effectOn('old-senders', current, [before, after], options);
  const receivers = effectOn('old-receivers', current, [after, before], options);
  if (uncompared.length === 0)
    change.deployFirst = deployFirst(atWorst(senders), atWorst(receivers));
  for (const { whom, witness } of [senders, receivers]) {
    if (witness !== undefined) change.witnesses = { ...change.witnesses, [whom]: witness };
  }
  const isOpen = ({ whom, outcome }: CounterpartEffect): boolean =>
    outcome === 'undecided' && isCounterpartOf(role, whom);
  return {
    change,
    findings: [...senders.findings, ...receivers.findings, ...uncompared],
    isUndecided: uncompared.length > 0 || [senders, receivers].some(isOpen),
  };
}

/** How a subject changed, or undefined if it did not. */
export function compare(
  old: DiffSubject,
  current: DiffSubject,
  options: DiffOptions,
): SubjectDiff | undefined {
  const ofShapes = compareShapes(old, current, options);
  const { edits, warnings } = compareMeaning(old, current);
  if (edits.length === 0) return ofShapes;
  const { name: subject } = current;
  const { findings = [], isUndecided = false } = ofShapes ?? {};
  const change: Change = {
    subject,
    change: 'changed',
    deployFirst: 'either',
    ...ofShapes?.change,
    edits,
  };
  // Whichever side changes its unit first is misread by the other.
  if (warnings.some(({ code }) => code === 'changed-unit') && !isUndecided)
    change.deployFirst = 'neither';
  const ofMeaning = warnings.map((warning) => ({ ...warning, subject }));
  return { change, findings: [...ofMeaning, ...findings], isUndecided };
}
