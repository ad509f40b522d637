import { type KeptSample, promptOf, type SampleSet } from '../../broker/protocol/kept-samples.ts';
import type { Route } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import { groupBy, sum } from '../../support/lists.ts';
import { markedBody } from '../../traffic/masking/marked-body.ts';
import { bodyMeasures } from './body-measures.ts';
import { areEnough, findShifts } from './find-shifts.ts';
import { type Measure, type Observation, observed } from './measure.ts';

/** For one state and request, on each side. */
const MAX_SAMPLES = 500;

/** The sets of one route that a live version has kept, and those that a run has just made. */
export interface SamplePair {
  route: Route;
  version: string;
  live: readonly SampleSet[];
  made: readonly SampleSet[];
}

const sizeOf = (samples: readonly KeptSample[]): number => sum(samples, ({ count }) => count);

/** So many of the samples, evenly spread, each as a unit of its own. */
function spread(samples: readonly KeptSample[], wanted: number, isNew: boolean): Observation[] {
  const share = wanted / sizeOf(samples);
  let passed = 0;
  return samples.flatMap(({ messages, count }) => {
    const earlier = Math.round(passed * share);
    passed += count;
    const copies = Math.round(passed * share) - earlier;
    const bodies = messages.map((message) => markedBody(structuredClone(message.body), message));
    return Array.from({ length: copies }, () => ({ isNew })).flatMap((unit) =>
      bodies.map((body) => observed(unit, body)),
    );
  });
}

/** The answers to the questions that both versions were asked, in the same proportions on both sides. */
function matched({ live, made }: SamplePair): {
  seen: Observation[];
  before: number;
  after: number;
} {
  const earlier = groupBy(live, promptOf);
  const questions = [...groupBy(made, promptOf)]
    .map(([prompt, sets]) => ({
      old: (earlier.get(prompt) ?? []).flatMap(({ kept }) => kept),
      current: sets.flatMap(({ kept }) => kept),
    }))
    .filter(({ old, current }) => old.length > 0 && current.length > 0)
    .map((each) => ({
      ...each,
      both: Math.min(sizeOf(each.old), sizeOf(each.current), MAX_SAMPLES),
    }));
  const [old, current] = (['old', 'current'] as const).map((side) => {
    const factor = Math.min(
      ...questions.map((each) => Math.min(sizeOf(each[side]), MAX_SAMPLES) / each.both),
    );
    const wanted = (both: number): number => Math.floor(both * factor + 1e-9);
    return {
      seen: questions.flatMap((each) => spread(each[side], wanted(each.both), side === 'current')),
      size: sum(questions, ({ both }) => wanted(both)),
    };
  });
  return { seen: old!.seen.concat(current!.seen), before: old!.size, after: current!.size };
}

/** The shifts, and the pairs with too few samples for anything but a change of scale to show. */
export function compareSamples(pairs: readonly SamplePair[]): {
  shifts: Shift[];
  scarce: SamplePair[];
} {
  const scarce: SamplePair[] = [];
  function* measures(): Generator<Measure> {
    for (const pair of pairs) {
      const { seen, before, after } = matched(pair);
      if (!areEnough(before, after)) scarce.push(pair);
      for (const measure of bodyMeasures(pair.route, seen))
        yield { ...measure, baselineVersion: pair.version };
    }
  }
  return { shifts: findShifts(measures(), { isPaired: true }), scarce };
}
