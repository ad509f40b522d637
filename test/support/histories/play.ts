// Plays one random history of a small fleet, and holds each answer of the gate against the oracle.
import fc from 'fast-check';
import { vi } from 'vitest';
import {
  DAY_MS,
  type Fleet,
  MESSAGES,
  RECEIVERS,
  ROUTES,
  SENDERS,
  TRAFFIC_MS,
  type Version,
  WAIVABLE,
} from './catalogue.ts';
import { isSound, objectionsTo } from './oracle.ts';
import type { teamsAt } from './teams.ts';

const LENGTHS = [3, 4, 5, 6, 12];
/** Each of a version's two counterparts may need a run, a validation and a replay. */
const MAX_COMMANDS = 8;

function diceOf(seed: number) {
  const rolls = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 300 });
  const below = (limit: number) => rolls.pop()! % limit;
  return {
    chance: (share: number) => below(100) < share * 100,
    pick: <Item>(items: Item[]): Item => items[below(items.length)],
  };
}

/** Adds what happened to `tally`, and throws with the whole history at the first wrong answer. */
export async function playHistory(
  teams: ReturnType<typeof teamsAt>,
  seed: number,
  tally: Record<string, number>,
) {
  const { chance, pick } = diceOf(seed);
  const routes = chance(0.75) ? ROUTES.slice(0, 1) : ROUTES;
  const agents = [...new Set(routes.flatMap(({ from, to }) => [from, to]))];
  const fleet: Fleet = { routes, versions: [], live: new Map(), traffic: [] };
  const log: string[] = [];
  const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);
  const nameOf = ({ agent, number }: Version) => `${agent} ${number}`;
  const versionsOf = (agent: string) => fleet.versions.filter((each) => each.agent === agent);
  const routesTo = (agent: string) => routes.filter(({ to }) => to === agent);
  const anyVersion = (agent: string) =>
    chance(0.7) ? versionsOf(agent).at(-1)! : pick(versionsOf(agent));
  const [senders, receivers] = ['from', 'to'].map((end) => [
    ...new Set(routes.map((route) => route[end])),
  ]);

  function fail(problem: string, answer): never {
    throw new Error([`Seed ${seed}: ${problem}`, ...log, answer.summary.reason].join('\n'));
  }

  function someSends(): Version['sends'] {
    const schema = pick([...Object.keys(SENDERS), 'tight', 'none']) as keyof typeof SENDERS;
    const indices = [...MESSAGES.keys()];
    const allowed = indices.filter(
      (index) => SENDERS[schema]?.safeParse(MESSAGES[index]).success ?? true,
    );
    const second = chance(0.5) ? 0 : pick(chance(0.75) ? allowed : [-1, -1, -1, ...indices]);
    return { schema, makes: [0, second], keepSamples: chance(0.85) };
  }

  const someShape = () => pick(Object.keys(RECEIVERS)) as keyof typeof RECEIVERS;

  async function publish(agent: string, change: Partial<Version>) {
    const number = String(versionsOf(agent).length + 1);
    const before = versionsOf(agent).at(-1) ?? { expects: {}, example: 5, waivers: [] };
    const version = { ...before, ...change, agent, number, made: new Set<number>() };
    fleet.versions.push(version);
    log.push(`publish ${JSON.stringify({ ...version, made: undefined })}`);
    await teams.publish(version);
    return version;
  }

  async function verify(version: Version, options = {}) {
    log.push(`verify ${nameOf(version)} ${Object.keys(options).join()}`);
    await teams.verify(version, options);
  }

  async function validate(version: Version, sender?: Version) {
    if (!sender || !version.expects[sender.agent]) return;
    log.push(`validate ${nameOf(version)} on ${nameOf(sender)}`);
    await teams.validate(version, sender);
  }

  async function replay(version: Version, withContracts: boolean, mayStray: boolean) {
    vi.setSystemTime(Date.now() + 60_000);
    for (const route of routesTo(version.agent)) {
      const sender = fleet.live.get(route.from);
      if (!sender) continue;
      const made = sender.sends!.makes.flatMap((index) => MESSAGES[index] ?? []);
      const messages = mayStray && chance(0.5) ? [...made, pick(MESSAGES)] : made;
      fleet.traffic.push({ route, time: Date.now(), sender, messages, replays: [] });
      log.push(`traffic of ${nameOf(sender)} to ${route.to}: ${JSON.stringify(messages)}`);
    }
    const kept = fleet.traffic.filter(
      ({ route, time }) => route.to === version.agent && time >= Date.now() - TRAFFIC_MS,
    );
    if (kept.length === 0) return;
    const hasContracts = withContracts && Object.values(version.expects).some(Boolean);
    log.push(`replay ${nameOf(version)}${hasContracts ? ' with contracts' : ''}`);
    await teams.replay(version, kept, hasContracts);
    const live = fleet.live.get(version.agent);
    for (const { replays } of kept) {
      replays.push({ receiver: version, withContracts: hasContracts });
      if (live) replays.push({ receiver: live, withContracts: false });
    }
  }

  async function deploy(version: Version) {
    log.push(`deploy ${nameOf(version)}`);
    await teams.deploy(version);
    fleet.live.set(version.agent, version);
  }

  async function ask(version: Version) {
    const answer = await teams.ask(version);
    log.push(`can-i-deploy ${nameOf(version)}: ${answer.answer}`);
    const objections = objectionsTo(fleet, version);
    count(objections.length > 0 ? `${answer.answer} with an objection` : answer.answer);
    if (answer.answer === 'yes' && objections.length > 0)
      fail(`yes, but ${objections.join('; ')}`, answer);
    return answer;
  }

  /** Runs the command of a row as the team that it names would. */
  async function follow({ consumer, provider, agentPact: { command } }) {
    const [receiver, sender] = [consumer, provider].map(({ name, version }) =>
      versionsOf(name).find(({ number }) => number === version?.number),
    ) as Version[];
    const words: string[] = command.split(' ');
    const after = (flag: string) => words[words.indexOf(flag) + 1];
    const withContracts = words.includes('--contracts');
    count(`followed ${words[1]}`);
    if (words[1] === 'replay') return replay(receiver, withContracts, false);
    if (words[1] === 'verify-receiver') return validate(receiver, sender);
    if (words[1] !== 'verify' || after('--provider-version') !== sender.number)
      throw new Error(command);
    return verify(sender, {
      pactUrl: after('--pact-url'),
      ...(withContracts && { judge: receiver }),
    });
  }

  async function tryToDeploy(version: Version) {
    let answer = await ask(version);
    if (isSound(fleet, version)) {
      for (let left = MAX_COMMANDS; answer.answer !== 'yes'; left--) {
        const open = answer.matrix.find(({ agentPact }) => agentPact!.answer !== 'yes') as any;
        if (!open.agentPact.command || left === 0)
          fail('a sound version does not reach yes', answer);
        await follow(open);
        answer = await ask(version);
      }
      count('sound');
    }
    if (answer.answer === 'yes' ? chance(0.6) : chance(0.1)) await deploy(version);
  }

  /** The version that a step has made or touched, which its team then tries to deploy. */
  const steps: (() => Promise<Version | undefined>)[] = [
    async function changeSender() {
      const version = await publish(pick(senders), { sends: someSends() });
      if (chance(0.8)) await verify(version, chance(0.15) ? { isOutage: true } : {});
      return version;
    },
    async function changeReceiver() {
      const { from, to } = pick(routes);
      const expects = {
        ...versionsOf(to).at(-1)!.expects,
        [from]: chance(0.12) ? undefined : someShape(),
      };
      const version = await publish(to, { expects });
      if (chance(0.4)) await validate(version, fleet.live.get(from));
      if (chance(0.4)) await replay(version, chance(0.5), true);
      return version;
    },
    function editExample() {
      const agent = pick(receivers);
      return publish(agent, { example: 11 - versionsOf(agent).at(-1)!.example });
    },
    async function replayTraffic() {
      const version = anyVersion(pick(receivers));
      await replay(version, chance(0.5), true);
      return version;
    },
    async function verifyAgain() {
      const version = anyVersion(pick(senders));
      await verify(version, chance(0.3) ? { isOutage: true } : {});
      return anyVersion(pick(agents));
    },
    async function waive() {
      const [route, [code, path]] = [pick(routes), pick(WAIVABLE)];
      const expires = new Date(Date.now() + pick([2, 400]) * DAY_MS).toISOString().slice(0, 10);
      const agent = chance(0.7) ? route.to : route.from;
      const version = chance(0.5) ? versionsOf(agent).at(-1)! : fleet.live.get(agent)!;
      version.waivers = [...version.waivers, { ...route, code, path, reason: 'known', expires }];
      log.push(`${nameOf(version)} waives ${JSON.stringify(version.waivers.at(-1))}`);
      await teams.publish(version);
      return anyVersion(pick([route.from, route.to]));
    },
    async function letTimePass() {
      const days = pick([3, 8]);
      log.push(`${days} days pass`);
      vi.setSystemTime(Date.now() + days * DAY_MS);
      return anyVersion(pick(receivers));
    },
    async function rollBack() {
      return pick(versionsOf(pick(agents)));
    },
  ];

  await teams.reset(agents.length === 2 ? [...agents, 'ledger'] : agents);
  for (const agent of agents) {
    const expects = Object.fromEntries(
      routesTo(agent).map(({ from }) => [from, chance(0.4) ? 'base' : someShape()]),
    );
    await deploy(
      await publish(agent, { expects, sends: senders.includes(agent) ? someSends() : undefined }),
    );
  }
  for (const agent of senders) if (chance(0.8)) await verify(fleet.live.get(agent)!);
  for (let left = pick(LENGTHS); left > 0; left--) {
    const version = await pick([...steps, steps[1]])();
    if (version) await tryToDeploy(version);
  }
}
