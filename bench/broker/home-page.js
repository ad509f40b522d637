// The home page of 30 teams with 300 agents and 2,000 routes, each between another two agents.
import { times } from '../inputs.js';
import { organisation } from './organisation.js';

const [AGENTS, ROUTES, VISITS] = [300, 2000, 7];
const TOKEN = 'administrator';

const nameOf = (index) => `team${Math.floor(index / 10)}-agent${index % 10}`;

function routeAt(index) {
  const [sender, round] = [index % AGENTS, Math.floor(index / AGENTS)];
  return {
    from: nameOf(sender),
    to: nameOf((sender + 1 + round ** 3) % AGENTS),
    type: `task.${index}`,
    messages: 12_480,
    rejected: index % 97 === 0 ? 37 : 0,
    isUnproved: index % 41 === 0,
  };
}

export const largeOrganisation = (db) =>
  organisation(times(ROUTES, routeAt), (agent) => agent.split('-')[0], { db, writeToken: TOKEN });

/** A write makes the broker judge every route again. Proofs stay cached. */
export async function measureHomePage(database, db) {
  const broker = await largeOrganisation(db);
  async function visit() {
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    const response = await fetch(`${broker.url}/ui/`, {
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    const { byteLength } = await response.arrayBuffer();
    if (!response.ok) throw new Error(`The home page answered with ${response.status}.`);
    const { user, system } = process.cpuUsage(cpu);
    return { ms: performance.now() - started, cpu: (user + system) / 1000, byteLength };
  }
  try {
    const first = await visit();
    const [afterWrite, again] = [[], []];
    for (let round = 0; round < VISITS; round++) {
      await broker.call('PUT', `/pacticipants/${nameOf(0)}/labels/round${round}`);
      afterWrite.push(await visit());
      again.push(await visit());
    }
    const median = (visits, key) =>
      visits.map((each) => each[key]).sort((a, b) => a - b)[VISITS >> 1];
    return {
      database,
      KB: again[0].byteLength / 1000,
      'first, with the proofs': first.ms,
      'after a write': median(afterWrite, 'ms'),
      'its CPU': median(afterWrite, 'cpu'),
      again: median(again, 'ms'),
    };
  } finally {
    await broker.close();
  }
}
