import type { Answer } from '../../../model/outcome.ts';
import type { OtherBroker } from '../../protocol/copied.ts';
import type { QuietBroker } from '../broker.ts';
import { askMatrix } from '../operations/matrix.ts';
import { recordEvent } from '../store/audit.ts';
import { listPacticipants } from '../store/pacticipants.ts';
import { write } from '../store/transactions.ts';
import { distinct, pickVersions } from '../store/versions.ts';
import { copyEnvironments } from './environments.ts';
import type { ImportProgress } from './progress.ts';
import { copyResults } from './results.ts';
import { copyAgent } from './versions.ts';
import { answerOf } from '../decisions/verdict.ts';

interface Question {
  agent: string;
  version: string;
  /** Without one: beside the newest versions of its counterparts. */
  environment?: string;
}

export interface ImportReport {
  added: ImportProgress['added'];
  /** How many questions both brokers were asked. */
  compared: number;
  differences: (Question & { there: Answer; here: Answer })[];
}

async function answerHere(
  broker: QuietBroker,
  { agent, version, environment }: Question,
): Promise<Answer> {
  const query = { selectors: [{ pacticipant: agent, version }], environment, latest: true };
  return answerOf(await askMatrix(broker, query));
}

/** Copies what is new in another broker, then asks both about each live, newest and main version. */
export async function importBroker(
  broker: QuietBroker,
  other: OtherBroker,
  tell: (step: string) => void,
): Promise<ImportReport> {
  const { db } = broker;
  // First, so that each version that is live is among those that are read afterwards.
  const environments = await other.environments();
  const agents = await other.agents();
  const names = agents.map(({ name }) => name);
  const unknown = names.length - (await listPacticipants(db, names)).length;
  const added = { agents: unknown, versions: 0, pacts: 0, results: 0, environments: 0, live: 0 };
  const progress: ImportProgress = { added, contents: new Map(), newRefs: [], versions: new Map() };
  // The copy takes many writes, and may be cut short, so the audit hears of it first.
  const event = { actor: 'broker', action: 'import', agents: names, detail: 'from another broker' };
  await write(db, (transaction) => recordEvent(transaction, event));
  for (const [index, agent] of agents.entries()) {
    tell(`Copying ${agent.name} (${index + 1} of ${agents.length}).`);
    await copyAgent(broker, other, agent, progress);
  }
  tell('Copying results and what is live.');
  await copyResults(db, other, progress);
  const namesHere = await copyEnvironments(db, other, environments, progress);

  tell('Comparing answers.');
  const picked = await Promise.all([
    pickVersions(db, names, { by: 'latest' }),
    pickVersions(db, names, { by: 'main-head' }),
    ...[...namesHere.values()].map((name) => pickVersions(db, names, { by: 'environment', name })),
  ]);
  const versions = distinct(picked.flat()).filter(({ pacticipant, number }) =>
    progress.versions.get(pacticipant)?.has(number),
  );
  const answers = [undefined, ...environments.map(({ name }) => name)].flatMap((environment) =>
    versions.map(async ({ pacticipant: agent, number: version }) => {
      const question = { agent, version, environment };
      const there = await other.answer(agent, version, environment);
      const here = await answerHere(broker, {
        ...question,
        environment: environment && namesHere.get(environment),
      });
      return { ...question, there, here };
    }),
  );
  const differences = (await Promise.all(answers)).filter(({ there, here }) => there !== here);
  return { added, compared: answers.length, differences };
}
