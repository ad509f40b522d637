import type { Contract, Message } from '../../contracts/types.ts';
import type { Route } from '../../model/route.ts';
import { InputError } from '../../support/input-error.ts';
import { groupBy } from '../../support/lists.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import type { ReplayJob } from './job.ts';

/** One with a `receiver` judges only what that agent receives. */
export type ReceiversContract = Contract & { receiver?: string };

/** The contracts that are at hand, by what they validate. */
export interface Validators {
  /** Those that `expected` was exported from. */
  of(route: Route, expected: MessageSchema): Message[];
  /** Those that check their type on every route. */
  everywhere(type: string): Message[];
}

const exportOf = memoized(({ schema, losses = [], rules = [] }: MessageSchema): string =>
  canonicalJson([schema, losses, rules]),
);

/** The schemas that receivers have stated for a type. */
function receiversSchemas({ expectations, published }: ReplayJob, type: string): MessageSchema[] {
  return [
    ...expectations
      .filter((each) => each.type === type && each.owner === 'receiver')
      .flatMap(({ choices }) => choices),
    ...published.filter((each) => each.type === type && each.direction === 'accepts'),
  ];
}

/**
 * A contract names no receiver, so one receiver's schema would raise false alarms for another's.
 * Where a type has several, each checks only the routes whose receiver has stated its schema.
 */
export function indexValidators(
  job: ReplayJob,
  contracts: readonly ReceiversContract[],
): Validators {
  const named = groupBy(
    contracts.filter(({ receiver }) => receiver),
    ({ type }) => type,
  );
  const byType = groupBy(
    contracts.flatMap(({ message, response, receiver }) =>
      receiver ? [] : response ? [message, response] : [message],
    ),
    ({ type }) => type,
  );
  const contested = new Set<string>();
  for (const [type, messages] of byType) {
    if (
      new Set(
        messages.map((each) => canonicalJson([each.accepted().schema, each.accepted().rules])),
      ).size === 1
    )
      continue;
    contested.add(type);
    const stated = new Set(receiversSchemas(job, type).map(exportOf));
    if (messages.every((each) => stated.has(exportOf(each.accepted())))) continue;
    throw new InputError(
      `Several contracts of the type ${type} have different schemas, and no pact says which receiver each is for. Give only one of them.`,
    );
  }
  return {
    of: ({ to, type }, expected) =>
      [
        ...(byType.get(type) ?? []),
        ...(named.get(type) ?? []).flatMap(({ receiver, message }) =>
          receiver === to ? message : [],
        ),
      ].filter((each) => exportOf(each.accepted()) === exportOf(expected)),
    everywhere: (type) => (contested.has(type) ? [] : (byType.get(type) ?? [])),
  };
}
