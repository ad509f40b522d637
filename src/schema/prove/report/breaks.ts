import type { Finding } from '../../../model/finding.ts';
import type { Json } from '../../../support/json.ts';
import { mended } from '../mend.ts';
import { accepts } from '../../validate.ts';
import { attempt } from '../logic/budget.ts';
import type { Term } from '../logic/terms.ts';
import type { SchemaPair } from '../pair.ts';
import { EMPTY, type SearchResult } from '../search/theory.ts';
import type { ProofFinding } from '../types.ts';
import { blend } from './blend.ts';
import { lossOver } from './losses.ts';

const MAX_EXAMPLES = 10;
/** Many findings may share a message, so a long one is not repeated with each. */
const MAX_WITNESS_OF_A_FINDING = 4000;

export const MORE_BREAKS: Finding = {
  code: 'more-breaks',
  severity: 'warning',
  path: '',
  message: 'may break in more ways than could be listed.',
  fix: 'Mend these, then prove it again. Waiving only them does not settle the proof.',
};

export interface Breaks {
  /** Absent when no break is certain. */
  witness?: Json;
  findings: ProofFinding[];
  /** Whether each demand of the receiver has been tried. */
  isComplete: boolean;
}

function unconfirmed(finding: Finding, reason: string): Finding {
  const message = `may break, but ${reason}. As far as the schemas go, it ${finding.message}`;
  return { ...finding, code: 'unconfirmed-break', severity: 'warning', message };
}

/** Why a message that breaks by the schemas may not be a real break at `path`. */
function reservation(
  pair: SchemaPair,
  sent: Term,
  message: Json,
): (path: string) => string | undefined {
  const { sender, receiver } = pair;
  if (receiver.party.accepts?.(structuredClone(message))) {
    return () => `the contract of ${receiver.name} accepts the message that was found`;
  }
  const [broken] = sender.ruled?.rules?.judge(message).findings ?? [];
  if (broken) return () => `the rule \`${broken.rule}\` of ${sender.name} may prevent it`;
  const isSendable = sender.party.accepts?.(structuredClone(message));
  if (isSendable === false)
    return () => `the contract of ${sender.name} refuses the message that was found`;
  return (path) => {
    const loss = isSendable ? undefined : lossOver(sender, path);
    // Whichever messages the lost rule lets through, they break if all messages do.
    if (!loss || pair.find(() => [sent, pair.atMost.termOf(receiver.checker.root)]) === EMPTY)
      return undefined;
    return `a rule of ${sender.name} that JSON Schema does not carry (${loss.kind}) may prevent it`;
  };
}

/** The same break in a message that meets the sender's rules, if one is found. */
function withinRules(pair: SchemaPair, sent: Term, message: Json): Json {
  const { sender, receiver, solver } = pair;
  if (!sender.ruled) return message;
  const kept = pair.diagnose(message).map(({ path }) => path);
  const found = [{ kept }, {}]
    .map((mending) => mended(sender.ruled!, message, mending))
    .find(
      (body) =>
        body !== undefined && solver.holds(sent, body) && !accepts(receiver.checker.root, body),
    );
  return found === undefined ? message : found;
}

/** `found` or, if the sender's contract thinks better of it, the same break in a real example. */
function sendable(pair: SchemaPair, sent: Term, found: Json): Json {
  const message = withinRules(pair, sent, found);
  const { sender, receiver, examples, solver } = pair;
  const isSendable = (body: Json): boolean | undefined =>
    sender.party.accepts?.(structuredClone(body));
  if (examples.length === 0 || !sender.party.accepts) return message;
  const verdict = isSendable(message);
  if (verdict) return message;
  const paths = pair.diagnose(message).map(({ path }) => path);
  const blends = examples
    .slice(0, MAX_EXAMPLES)
    .map((example) => blend(message, example, paths))
    .filter((body) => solver.holds(sent, body) && !accepts(receiver.checker.root, body));
  const verdicts = blends.map(isSendable);
  const unrefused = verdict === false ? blends[verdicts.indexOf(undefined)] : undefined;
  return blends[verdicts.indexOf(true)] ?? unrefused ?? message;
}

/** A message like `found` that the sender can send and that has this finding, if there surely is one. */
export function confirmed(
  pair: SchemaPair,
  sent: Term,
  found: Json,
  { code, path }: Finding,
): Json | undefined {
  const message = sendable(pair, sent, found);
  const shows =
    message === found || pair.diagnose(message).some((it) => it.code === code && it.path === path);
  return shows && !reservation(pair, sent, message)(path) ? message : undefined;
}

export function withWitness(
  finding: ProofFinding,
  witness: Json,
  text = JSON.stringify(witness),
): ProofFinding {
  return text.length > MAX_WITNESS_OF_A_FINDING ? finding : { ...finding, witness };
}

/** Confirms the message `first`, and lists every other way in which messages of `sent` are rejected. */
export function listBreaks(pair: SchemaPair, sent: Term, first: Json): Breaks {
  const { sender, receiver, solver } = pair;
  const breaks: Breaks = { findings: [], isComplete: true };
  const seen = new Set<string>();

  function examine(found: Json): void {
    const message = sendable(pair, sent, found);
    const text = JSON.stringify(message);
    if (seen.has(text) || accepts(receiver.checker.root, message)) return;
    seen.add(text);
    const doubtAt = reservation(pair, sent, message);
    for (const finding of pair.diagnose(message)) {
      const doubt = doubtAt(finding.path);
      if (!doubt && breaks.witness === undefined) breaks.witness = message;
      if (finding.code === 'too-many-findings') breaks.isComplete = false;
      else
        breaks.findings.push(
          doubt ? unconfirmed(finding, doubt) : withWitness(finding, message, text),
        );
    }
    pair.payForDiagnosis(message);
  }

  function examineAll(): void {
    examine(first);
    // A contract that refuses one part of a message would cast doubt on all the breaks in it.
    solver.gathers = !sender.ruled && (!sender.party.accepts || sender.losses.size === 0);
    const next = (): SearchResult => pair.find(() => [pair.checklist.open, sent]);
    let outcome = next();
    for (; outcome.status === 'found'; outcome = next()) {
      examine(outcome.value);
      pair.checklist.tick(outcome.value);
    }
    if (outcome !== EMPTY) breaks.isComplete = false;
  }

  attempt(examineAll, () => void (breaks.isComplete = false));
  return breaks;
}
