import type { Answer, RowEvidence } from '../../broker-client/extras.ts';
import type { PairingFacts, Version } from '../model.ts';
import { whyProofIsNotEnough } from './proved.ts';
import { type EvidenceInputs, gatherEvidence, type UnansweredRoute } from './route-evidence.ts';

export interface RowInputs extends EvidenceInputs {
  environment?: string;
  pactUrl: () => string;
  /** Where the provider was looked for, such as "in production". */
  destination: string;
}

/** A pairing with the evidence on each of its routes. */
interface Row extends PairingFacts, RowInputs {
  routes: UnansweredRoute[];
}

type Decision = Omit<RowEvidence, 'routes'>;

const KINDS = ['tested', 'proved', 'observed'] as const;
const GROUNDS = { samples: 'verified', 'example-only': 'verified (example only)', proof: 'proved' };

const nameOf = ({ pacticipant, number }: Version): string => `${pacticipant} ${number}`;

/** A word for a POSIX shell. */
const quoted = (word: string): string =>
  /^[\w@%+=:,./][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

const unknown = (reason: string, command?: string): Decision => ({
  answer: 'unknown',
  reason,
  command,
});

const hasStatus = (route: UnansweredRoute, status: 'failed' | 'waived'): boolean =>
  KINDS.some((kind) => route[kind].status === status);

/**
 * A verifier may have seen more than the broker can: a pact that only it reads, or a witness that
 * the broker's proof does not reach in its time. Its failure then stands as it was reported.
 */
function isBeyondBroker({ routes }: Row): boolean {
  if (routes.some((route) => hasStatus(route, 'waived'))) return false;
  return routes.length === 0 || routes.some(({ proved }) => proved.status === 'undecided');
}

function whyBroken(row: Row): string | undefined {
  const { consumer, provider, providerName, results, routes, destination } = row;
  const [receiver, sender] = [nameOf(consumer), provider ? nameOf(provider) : providerName];
  const fails = (kind: (typeof KINDS)[number]): boolean =>
    routes.some((route) => route[kind].status === 'failed');
  const failedTest = `The verification of the pact between ${receiver} and ${sender} failed.`;
  if (fails('tested')) return failedTest;
  if (fails('proved')) {
    return `The published schemas of ${sender} allow a message that breaks its pact with ${receiver}.`;
  }
  if (fails('observed')) {
    return `${receiver} would reject traffic from ${providerName} that is accepted ${destination}.`;
  }
  return results.at(-1)?.success === false && isBeyondBroker(row) ? failedTest : undefined;
}

function withoutProvider({ consumer, providerName, environment, destination }: Row): Decision {
  return unknown(
    `There is no verified pact between ${nameOf(consumer)} and ${providerName}: no version of ${providerName} is ${destination}.`,
    environment
      ? `agent-pact record-deployment --pacticipant ${quoted(providerName)} --version VERSION --environment ${quoted(environment)}`
      : `agent-pact verify --sender ${quoted(providerName)} --publish`,
  );
}

/** What the tests amount to, or undefined unless every interaction has one. */
function testedBasis({ outlines, routes, results }: Row): Decision['basis'] {
  if (outlines.length === 0) {
    const hasStockPass = results.some(({ success, interactions }) => success && !interactions);
    return hasStockPass ? 'example-only' : undefined;
  }
  const statuses = routes.slice(0, outlines.length).map(({ tested }) => tested.status);
  if (statuses.includes('none')) return undefined;
  return statuses.includes('example-only') ? 'example-only' : 'samples';
}

function verifyCommand({ outlines, pactUrl }: Row, { pacticipant, number }: Version): string {
  const tools = new Set(outlines.flatMap(({ isMcpTool, route }) => (isMcpTool ? route.type : [])));
  const calls = [...tools].map((tool) => ` --call ${quoted(tool)}`).join('');
  return `agent-pact verify --sender ${quoted(pacticipant)} --provider-version ${quoted(number)} --pact-url ${quoted(pactUrl())}${calls} --publish`;
}

function decide(row: Row): Decision {
  const { consumer, provider, outlines, proofs, ownSamples, routes } = row;
  const broken = whyBroken(row);
  if (broken) return { answer: 'no', reason: broken };
  if (!provider) return withoutProvider(row);
  const pair = `${nameOf(consumer)} and ${nameOf(provider)}`;
  if (proofs === 'running')
    return unknown(`The proofs between ${pair} are still running. Ask again.`);

  const basis = testedBasis(row) ?? 'proof';
  if (basis === 'proof') {
    const unverified = `There is no verified pact between ${pair}.`;
    if (!proofs) return unknown(unverified, verifyCommand(row, provider));
    const gap = whyProofIsNotEnough(outlines, proofs, ownSamples);
    if (gap)
      return unknown(
        `${unverified} A proof cannot stand in: ${gap}.`,
        verifyCommand(row, provider),
      );
  }
  if (routes.some(({ observed }) => observed.status === 'uncompared')) {
    return unknown(
      `${nameOf(consumer)} rejects traffic from ${provider.pacticipant}, which was not replayed against the version that is ${row.destination} now.`,
      `agent-pact replay traffic --pacts pacts --environment ${quoted(row.environment ?? '')} --publish`,
    );
  }
  return { answer: 'yes', basis, reason: `The pact between ${pair} is ${GROUNDS[basis]}.` };
}

/** Whether two versions can run together, from what was tested, proved and observed. */
export function judgeRow(facts: PairingFacts, inputs: RowInputs): RowEvidence {
  const routes = gatherEvidence(facts, inputs);
  const decision = decide({ ...facts, ...inputs, routes });
  const isFailureUnplaced =
    decision.answer === 'no' && !routes.some((route) => hasStatus(route, 'failed'));
  const answerOf = (route: UnansweredRoute): Answer => {
    const { tested, proved, observed } = route;
    if (hasStatus(route, 'failed') || (isFailureUnplaced && proved.status === 'undecided'))
      return 'no';
    if (decision.answer === 'yes') return 'yes';
    const isSettled = tested.status !== 'none' && observed.status !== 'uncompared';
    return isSettled && inputs.proofs !== 'running' ? 'yes' : 'unknown';
  };
  return { ...decision, routes: routes.map((route) => ({ ...route, answer: answerOf(route) })) };
}
