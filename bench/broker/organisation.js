// A broker that several teams share, with replayed traffic on its routes.
import { pactOf, emptyBroker } from './fleet.js';

const ENVIRONMENT = '/agent-pact/environments/prod';

/**
 * `routes` are `{ from, to, type, messages, rejected }`. One with `hasPact: false` is known only from
 * traffic, and one with `isUnproved` has a pact that nothing speaks for. `teamOf` names an agent's owner.
 */
export async function organisation(routes, teamOf, options) {
  const broker = await emptyBroker(options);
  const contracted = routes.filter(({ hasPact = true }) => hasPact);
  const agents = new Set(routes.flatMap(({ from, to }) => [from, to]));
  for (const agent of agents) {
    const received = contracted.filter(({ to }) => to === agent);
    const pacts = [...new Set(received.map(({ from }) => from))].map((sender) =>
      pactOf(
        agent,
        sender,
        received.filter(({ from }) => from === sender).map(({ type }) => type),
      ),
    );
    const sent = contracted.filter(({ from, isUnproved }) => from === agent && !isUnproved);
    const version = `1.${agent.length}.0`;
    await broker.add(agent, pacts, [...new Set(sent.map(({ type }) => type))], version);
    await broker.call('PATCH', `/pacticipants/${agent}`, { owner: teamOf(agent) });
  }

  const { pacts } = await broker.call('GET', `${ENVIRONMENT}/live-contracts`);
  const contents = new Map(
    pacts.map((pact) => [`${pact.provider} ${pact.consumer}`, pact.content]),
  );
  const window = { start: new Date(Date.now() - 3_600_000), end: new Date() };
  const finding = {
    code: 'number-as-string',
    path: '/amount',
    message: 'is a string that holds a number.',
    fix: 'Send it without quotes.',
  };
  const summaries = routes.map(({ from, to, type, messages, rejected = 0, hasPact = true }) => ({
    from,
    to,
    type,
    content: hasPact ? contents.get(`${from} ${to}`) : '',
    window,
    messages,
    rejected: { count: rejected, groups: rejected > 0 ? [{ ...finding, count: rejected }] : [] },
  }));
  await broker.call('POST', `${ENVIRONMENT}/replay-summaries`, { summaries });
  return broker;
}
