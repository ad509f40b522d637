// Makes pacts from an agent's own schemas, so that `verify` can judge it although no receiver wrote one.

import type { SenderPact } from '../../checks/verify/case.ts';
import type { SampleSource } from '../../checks/verify/senders/sender.ts';
import type { DerivedPacts } from '../../checks/verify/verification.ts';
import type { Interaction, Part } from '../../contracts/pact/model.ts';
import type { Contract } from '../../contracts/types.ts';
import type { Route } from '../../model/route.ts';
import { routeKey } from '../../model/route.ts';
import type { Json } from '../../support/json.ts';
import type { Outlet } from './types.ts';

const partOf = (part: Partial<Part> = {}): Part => ({ examples: [], metadata: {}, ...part });

type InteractionParts =
  | { kind: 'message'; message: Part }
  | { kind: 'call'; request: Part; response: Part };

function pactOf(
  { from: provider, to: consumer, type }: Route,
  parts: InteractionParts,
): SenderPact {
  const about = { provider, consumer, type, description: type, states: [], pending: false };
  const interaction: Interaction = { ...about, origin: 'agent-pact', source: {}, ...parts };
  return { provider, consumer, interactions: [interaction], document: {} };
}

/**
 * The runs count as one call, whose requests are the prompts. It gets the findings about a run as a
 * whole.
 */
export interface Runs {
  requests: Json[];
  source: SampleSource;
}

export interface OutletPacts extends DerivedPacts {
  /** The outlets whose messages a source stands for. */
  outletsOf(source: SampleSource): Outlet[];
}

/** `key` names all that decides what the runs are like. */
export function derivePacts(sender: string, all: Outlet[], key: unknown, runs?: Runs): OutletPacts {
  const outlets = all.filter(({ from }) => from === sender);
  const served = new Map<SampleSource, Outlet[]>();
  const sources = new Map<string, SampleSource>();

  /** A pact of a receiver that the agent does not name gets all the messages of its type. */
  function sourceFor({ kind, type, consumer, states }: Interaction): SampleSource | undefined {
    const ofType = outlets.filter((each) => each.type === type);
    if (kind !== 'message' || states.length > 0 || ofType.length === 0) return undefined;
    const isShared = ofType.some(({ to }) => to !== ofType[0]!.to);
    const addressed = ofType.filter(({ to }) => to === consumer);
    const peer = isShared && addressed.length > 0 ? consumer : undefined;
    const id = routeKey({ to: peer, type });
    if (!sources.has(id)) {
      const source: SampleSource = { isFed: true, peer, key: [key, peer], draw: async () => null };
      sources.set(id, source);
      served.set(source, peer ? addressed : ofType);
    }
    return sources.get(id);
  }

  const ofOutlets = outlets.map((outlet) => {
    const expected = outlet.expected?.accepted() ?? { schema: true };
    return pactOf(outlet, { kind: 'message', message: partOf({ expected }) });
  });
  const ofRuns =
    runs &&
    pactOf(
      { from: sender, to: 'user', type: 'run' },
      { kind: 'call', request: partOf({ examples: runs.requests }), response: partOf() },
    );
  return {
    pacts: ofRuns ? [...ofOutlets, ofRuns] : ofOutlets,
    contracts: outlets.flatMap(({ type, expected }) =>
      expected ? ({ type, message: { ...expected, type } } as Contract) : [],
    ),
    sender: {
      sourceFor: (each) => (each === ofRuns?.interactions[0] ? runs?.source : sourceFor(each)),
    },
    outletsOf: (source) => served.get(source) ?? [],
  };
}
