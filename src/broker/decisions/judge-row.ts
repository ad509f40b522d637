import type { Answer, RowEvidence } from '../../broker-client/extras.ts';
import type { PairingFacts, Version } from '../model.ts';
import { groupBy } from '../../finding/lists.ts';
import { whyProofIsNotEnough } from './proved.ts';
import { type EvidenceInputs, gatherEvidence, type UnansweredRoute } from './route-evidence.ts';

export interface RowInputs extends EvidenceInputs {
  environment?: string;
  pactUrl: () => string;
  /** Where the provider was looked for, such as "in production". */
  destination: string;
}

const GROUNDS = { samples: 'verified', 'example-only': 'verified (example only)', proof: 'proved' };

const nameOf = ({ pacticipant, number }: Version): string => `${pacticipant} ${number}`;

/** A word for a POSIX shell. */
const quoted = (word: string): string =>
  /^[\w@%+=:,./][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

function whyBroken(
  facts: PairingFacts,
  routes: UnansweredRoute[],
  where: string,
): string | undefined {
  const receiver = nameOf(facts.consumer);
  const sender = facts.provider ? nameOf(facts.provider) : facts.providerName;
  const fails = (kind: 'tested' | 'proved' | 'observed'): boolean =>
    routes.some((route) => route[kind].status === 'failed');
  if (fails('tested') || (routes.length === 0 && facts.results.at(-1)?.success === false)) {
    return `The verification of the pact between ${receiver} and ${sender} failed.`;
  }
  if (fails('proved')) {
    return `The published schemas of ${sender} allow a message that breaks its pact with ${receiver}.`;
  }
  if (!fails('observed')) return undefined;
  return `${receiver} would reject traffic from ${facts.providerName} that is accepted ${where}.`;
}

/** Why a row without a test result is not settled by its proofs, or undefined if it is. */
function whyUnproved(
  { ownSamples }: PairingFacts,
  { outlines, proofs }: RowInputs,
): string | undefined {
  if (!proofs || proofs === 'running' || outlines.length === 0) return '';
  const samplesByType = groupBy(ownSamples, ({ type }) => type);
  for (const [index, outline] of outlines.entries()) {
    const reason = whyProofIsNotEnough(outline, proofs[index] ?? [], samplesByType);
    if (reason) return ` A proof cannot stand in: ${reason}.`;
  }
  return undefined;
}

function decide(
  facts: PairingFacts,
  inputs: RowInputs,
  routes: UnansweredRoute[],
): Omit<RowEvidence, 'routes'> {
  const { consumer, provider, providerName, results } = facts;
  const { outlines, environment, destination } = inputs;
  const broken = whyBroken(facts, routes, destination);
  if (broken) return { answer: 'no', reason: broken };
  if (!provider) {
    return {
      answer: 'unknown',
      reason: `There is no verified pact between ${nameOf(consumer)} and ${providerName}: no version of ${providerName} is ${destination}.`,
      command: environment
        ? `agent-pact record-deployment --pacticipant ${quoted(providerName)} --version VERSION --environment ${quoted(environment)}`
        : `agent-pact verify --sender ${quoted(providerName)} --publish`,
    };
  }
  const pair = `${nameOf(consumer)} and ${nameOf(provider)}`;
  if (inputs.proofs === 'running') {
    return {
      answer: 'unknown',
      reason: `The proofs between ${pair} are still running. Ask again.`,
    };
  }
  const tests = routes.slice(0, outlines.length).map(({ tested }) => tested.status);
  const hasStockPass = results.some(({ success, interactions }) => success && !interactions);
  const isTested = tests.length === 0 ? hasStockPass : !tests.includes('none');
  const unproved = isTested ? undefined : whyUnproved(facts, inputs);
  if (unproved !== undefined) {
    return {
      answer: 'unknown',
      reason: `There is no verified pact between ${pair}.${unproved}`,
      command: `agent-pact verify --sender ${quoted(providerName)} --provider-version ${quoted(provider.number)} --pact-url ${quoted(inputs.pactUrl())} --publish`,
    };
  }
  if (routes.some(({ observed }) => observed.status === 'uncompared')) {
    return {
      answer: 'unknown',
      reason: `${nameOf(consumer)} rejects traffic from ${providerName}, which was not replayed against the version that is ${destination} now.`,
      command: `agent-pact replay traffic --pacts pacts --environment ${quoted(environment ?? '')} --publish`,
    };
  }
  const basis = !isTested
    ? 'proof'
    : tests.length === 0 || tests.includes('example-only')
      ? 'example-only'
      : 'samples';
  return { answer: 'yes', basis, reason: `The pact between ${pair} is ${GROUNDS[basis]}.` };
}

/** Whether two versions can run together, from what was tested, proved and observed. */
export function judgeRow(facts: PairingFacts, inputs: RowInputs): RowEvidence {
  const routes = gatherEvidence(facts, inputs);
  const decision = decide(facts, inputs, routes);
  const answerOf = ({ tested, proved, observed }: UnansweredRoute): Answer => {
    if ([tested, proved, observed].some(({ status }) => status === 'failed')) return 'no';
    if (decision.answer === 'yes') return 'yes';
    const isSettled = tested.status !== 'none' && observed.status !== 'uncompared';
    return isSettled && inputs.proofs !== 'running' ? 'yes' : 'unknown';
  };
  return { ...decision, routes: routes.map((route) => ({ ...route, answer: answerOf(route) })) };
}
