import { promptsOf } from '../../../broker/protocol/kept-samples.ts';
import type { Message } from '../../../contracts/types.ts';
import { once } from '../../../support/eventually.ts';
import { requestHash, requestsByHash } from '../../../contracts/pact/request-hash.ts';
import type { NewInteraction } from '../../../contracts/pact/write/new-interaction.ts';
import type { Turn } from '../requests.ts';
import type { TrialOptions } from '../trial.ts';
import type { Reception } from './judge-samples.ts';
import type { Route } from '../../../model/route.ts';

/** How the expectation that made these interactions takes a sender's kept samples. */
export function receptionOf(
  { route, message }: { route: Route; message: Message },
  { variants = true, keptSamples = variants }: Pick<TrialOptions, 'variants' | 'keptSamples'>,
  interactions: readonly NewInteraction[],
  handle: Reception['handle'],
): Reception {
  const prompts = once(() => new Set(interactions.flatMap(promptsOf)));
  const takes = (prompt: string): boolean => prompts().has(prompt);
  const requests = once(() => new Map(interactions.flatMap((each) => [...requestsByHash(each)])));
  const requestOf: Reception['requestOf'] = ({ request }) => requests().get(request);
  return { route, message, takes, requestOf, ...(keptSamples && { handle }) };
}

/** When in its run each request of a call is made, by its `requestHash`. A kept reply comes just then. */
export function turnsOf(
  interaction: NewInteraction,
  made: readonly Turn[],
): Map<string | undefined, number> {
  const bodies = interaction.kind === 'message' ? [] : interaction.request.examples;
  return new Map(made.map(({ turn }, index) => [requestHash(interaction, bodies[index]), turn]));
}
