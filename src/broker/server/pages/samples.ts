import { html } from 'hono/html';
import { sum } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import { describeProvenance } from '../../protocol/evidence-words.ts';
import { type SampleSet, whyWithheld } from '../../protocol/kept-samples.ts';
import { owns } from '../access/actor.ts';
import { readableSamples } from '../access/samples.ts';
import { Refusal } from '../refusal.ts';
import { heading, type Page } from './layout.ts';
import { agentIn, versionIn } from './lookups.ts';
import {
  agentLink,
  chip,
  emptyState,
  findingList,
  jsonBlock,
  type Markup,
  moment,
  versionLabel,
  card,
  remark,
} from './parts.ts';
import { paged } from './tables.ts';
import type { PageRequest } from './page-request.ts';

const [LISTED_SETS, LISTED_SAMPLES] = [10, 10];

function setCard(request: PageRequest, set: SampleSet & { id: number }): Markup {
  const { type, states, made, faults, kept, origin } = set;
  const id = `set${set.id}`;
  const { shown, pager } = paged(request, id, kept, LISTED_SAMPLES);
  const given = states.map(({ name }) => name).join(' and ');
  const keptCount = sum(kept, (sample) => sample.count);
  const body = card(
    type,
    given && `given ${given}`,
    chip('none', `${keptCount} of ${count(made, 'sample')} kept`),
    [
      remark(origin && html`Made ${moment(origin.madeAt)}; ${describeProvenance(origin)}`),
      findingList(faults.findings),
      shown.map((sample) => [
        html`<h3>${count(sample.count, 'time')}</h3>`,
        sample.messages.map((message) => jsonBlock(message.body)),
      ]),
      pager,
    ],
  );
  return html`<div id="${id}">${body}</div>`;
}

/** The masked samples that one version of a sender has made for one receiver. */
export async function samplesPage(request: PageRequest): Promise<Page> {
  const { broker, actor } = request;
  const [sender, receiver] = [await agentIn(request, 'sender'), await agentIn(request, 'receiver')];
  const { number } = await versionIn(request, sender, 'version');
  if (!owns(actor, sender) && !owns(actor, receiver))
    throw new Refusal(403, `Only the teams of ${sender} and ${receiver} may read these samples.`);
  const query = { sender, senderVersion: number };
  const { senders } = await readableSamples(broker, actor, receiver, query);
  const sets = senders.flatMap((each) => each.sets).sort((a, b) => b.id - a.id);
  const { shown, pager } = paged(request, 'sets', sets, LISTED_SETS);
  const withheld = senders.flatMap((each) => each.withheld ?? []);
  const subtitle = html`What ${agentLink(request, sender)} ${versionLabel(number)} has made for
  ${agentLink(request, receiver)}, masked.`;
  return {
    title: 'Kept samples',
    section: 'matrix',
    body: html`${heading('Kept samples', subtitle)} ${shown.map((set) => setCard(request, set))}
    ${pager} ${withheld.map((type) => emptyState(whyWithheld(sender, type)))}
    ${sets.length + withheld.length === 0 && emptyState('No sample has been kept for this route.')}`,
  };
}
