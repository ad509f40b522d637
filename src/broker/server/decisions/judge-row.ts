// The answer for one receiver version with one sender version. Any failure is a no. Otherwise the
// first route with a doubt makes it unknown, and says what would settle it.

import type { ObservedEvidence, RowEvidence } from '../../protocol/extras.ts';
import type { PairingFacts, Version, VersionName } from '../model.ts';
import {
  presenceCommand,
  publishCommand,
  replayCommand,
  validateCommand,
  verifyCommand,
} from './commands.ts';
import { mayBreakFurther } from './proved.ts';
import {
  type EvidenceInputs,
  gatherEvidence,
  type JudgedRoute,
  type UnansweredRoute,
} from './route-evidence.ts';
import type { Answer } from '../../../model/outcome.ts';

export interface RowInputs extends EvidenceInputs {
  pactUrl: () => string;
  /** Where the provider was looked for, such as "in production". */
  destination: string;
  /** Whether proofs or samples are still being worked on. */
  isProving: boolean;
}

/** A pairing with the evidence on each of its routes. */
interface RowWithRoutes extends PairingFacts, RowInputs {
  routes: JudgedRoute[];
}

export type Decision = Omit<RowEvidence, 'routes'>;

const KINDS = ['tested', 'proved', 'observed'] as const;
const GROUNDS = { samples: 'verified', 'example-only': 'verified (example only)', proof: 'proved' };

export const nameOf = ({ pacticipant, number }: VersionName): string => `${pacticipant} ${number}`;

export const unknown = (reason: string, command?: string): Decision => ({
  answer: 'unknown',
  reason,
  command,
});

export const stillProving = (pair: string): Decision =>
  unknown(`The proofs between ${pair} are still running. Ask again.`);

const hasFailed = (route: UnansweredRoute): boolean =>
  KINDS.some((kind) => route[kind].status === 'failed');

/**
 * A verifier can report a failure without a failed sample, as when its proof broke or only it can
 * read the pact. If the broker cannot repeat that proof, the failure stands as it was reported.
 */
function failedBeyondBroker({ results, routes }: RowWithRoutes): boolean {
  const newest = results.at(-1);
  if (newest?.success !== false) return false;
  const isExplained = newest.interactions?.some(({ failed, breaks }) => failed > 0 || breaks);
  const isOpen = ({ evidence }: JudgedRoute): boolean => evidence.proved.status === 'undecided';
  return !isExplained && (routes.length === 0 || routes.some(isOpen));
}

function whyBroken(row: RowWithRoutes): string | undefined {
  const { consumer, provider, providerName, routes, destination } = row;
  const [receiver, sender] = [nameOf(consumer), provider ? nameOf(provider) : providerName];
  const fails = (kind: (typeof KINDS)[number]): boolean =>
    routes.some(({ evidence }) => evidence[kind].status === 'failed');
  const failedTest = `The verification of the pact between ${receiver} and ${sender} failed.`;
  if (fails('tested')) return failedTest;
  if (fails('proved')) {
    return `The published schemas of ${sender} allow a message that breaks its pact with ${receiver}.`;
  }
  if (fails('observed')) {
    return `${receiver} would reject traffic from ${providerName} that is accepted ${destination}.`;
  }
  return failedBeyondBroker(row) ? failedTest : undefined;
}

function whyTrafficIsOpen(
  { consumer, providerName, destination }: RowWithRoutes,
  { status }: ObservedEvidence,
): string | undefined {
  const receiver = nameOf(consumer);
  const reasons: Partial<Record<typeof status, string>> = {
    uncompared: `${receiver} rejects traffic from ${providerName}, which was not replayed against the version that is ${destination} now.`,
    stale: `${receiver} rejected traffic from ${providerName} that is accepted ${destination}. That traffic is old now, and no newer has been replayed.`,
    unreplayed: `${receiver} changes what it accepts from ${providerName}, and the traffic ${destination} was not replayed against it.`,
  };
  return reasons[status];
}

/** What keeps a route that has not failed from a yes. */
function doubtOn(row: RowWithRoutes, sender: Version, route: JudgedRoute): Decision | undefined {
  const { consumer, outlines, environment, pactUrl } = row;
  const { evidence, gap, hasKeptSamples, needsValidator } = route;
  const pair = `${nameOf(consumer)} and ${nameOf(sender)}`;
  if (gap !== undefined) {
    const needsContracts = row.routes.some((each) => each.needsValidator && each.isOptedOut);
    return unknown(
      `There is no verified pact between ${pair}.${gap && ` A proof cannot stand in: ${gap}.`}`,
      verifyCommand(sender, pactUrl(), outlines, needsContracts),
    );
  }
  if (evidence.tested.status === 'undecided') {
    return unknown(
      `The samples of ${nameOf(sender)} are too few to show or refute its tolerated failure rate for ${nameOf(consumer)}.`,
      verifyCommand(sender, pactUrl(), outlines),
    );
  }
  if (evidence.tested.status === 'unvalidated') {
    return unknown(
      `The own code of ${nameOf(consumer)} has not judged the samples of ${nameOf(sender)}, and its pact cannot say all that it would.${hasKeptSamples ? ' For a receiver in another language, give --pydantic or --command in place of --contracts.' : ''}`,
      hasKeptSamples
        ? validateCommand(consumer, sender)
        : verifyCommand(sender, pactUrl(), outlines, true),
    );
  }
  if (mayBreakFurther(evidence.proved)) {
    return unknown(
      `The schemas of ${pair} may differ in more ways than those that are waived. Mend those, or waive more-breaks too.`,
      publishCommand(consumer),
    );
  }
  if (evidence.observed.status === 'unexplained') {
    return unknown(
      `The own code of ${nameOf(consumer)} rejects traffic from ${sender.pacticipant}. If the live version rejects it too, waive that finding.`,
      publishCommand(consumer),
    );
  }
  const reason = whyTrafficIsOpen(row, evidence.observed);
  return reason === undefined
    ? undefined
    : unknown(reason, replayCommand(environment, needsValidator ? consumer : undefined));
}

/** What a yes rests on: the weakest of the interactions' evidence. */
function basisOf({ routes, outlines }: RowWithRoutes): NonNullable<Decision['basis']> {
  const statuses = routes.slice(0, outlines.length).map(({ evidence }) => evidence.tested.status);
  if (statuses.includes('none')) return 'proof';
  return statuses.length === 0 || statuses.includes('example-only') ? 'example-only' : 'samples';
}

function decide(row: RowWithRoutes): Decision {
  const { consumer, provider, providerName, outlines, results, routes } = row;
  const broken = whyBroken(row);
  if (broken) return { answer: 'no', reason: broken };
  if (!provider) {
    return unknown(
      `There is no verified pact between ${nameOf(consumer)} and ${providerName}: no version of ${providerName} is ${row.destination}.`,
      presenceCommand(providerName, row.environment),
    );
  }
  const pair = `${nameOf(consumer)} and ${nameOf(provider)}`;
  if (row.isProving) return stillProving(pair);
  const hasStockPass = results.some(({ success, interactions }) => success && !interactions);
  if (outlines.length === 0 && !hasStockPass) {
    const command = verifyCommand(provider, row.pactUrl(), []);
    return unknown(`There is no verified pact between ${pair}.`, command);
  }
  for (const route of routes) {
    const doubt = doubtOn(row, provider, route);
    if (doubt) return doubt;
  }
  const basis = basisOf(row);
  return { answer: 'yes', basis, reason: `The pact between ${pair} is ${GROUNDS[basis]}.` };
}

/** Whether two versions can run together, from what was tested, proved and observed. */
export function judgeRow(facts: PairingFacts, inputs: RowInputs): RowEvidence {
  const routes = gatherEvidence(facts, inputs);
  // V8 is slow to add fields after a spread, and a page may judge thousands of rows.
  const row = Object.assign({ routes }, facts, inputs);
  const decision = decide(row);
  const isFailureUnplaced =
    decision.answer === 'no' && !routes.some(({ evidence }) => hasFailed(evidence));
  function answerOf(route: JudgedRoute): Answer {
    const { evidence } = route;
    if (hasFailed(evidence) || (isFailureUnplaced && evidence.proved.status === 'undecided'))
      return 'no';
    if (decision.answer === 'yes') return 'yes';
    return !row.provider || row.isProving || doubtOn(row, row.provider, route) ? 'unknown' : 'yes';
  }
  const answered = routes.map((route) =>
    Object.assign(route.evidence, { answer: answerOf(route) }),
  );
  return Object.assign(decision, { routes: answered });
}
