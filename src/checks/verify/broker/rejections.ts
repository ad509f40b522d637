import type { Rejection } from '../../../broker/protocol/kept-samples.ts';
import { atRoot, type Finding, findingKey, isError } from '../../../model/finding.ts';
import { obtain } from '../../../support/lists.ts';
import { shareable } from '../../../traffic/masking/shareable.ts';

const MAX_GROUPS = 100;
const FURTHER = atRoot('more-breaks', 'breaks in more ways than are listed.', 'Mend these first.');

/** What each receiver found in the samples of one set while they were whole and unmasked. */
export class RejectionTally {
  readonly #byJudge = new Map<string, { samples: number; groups: Map<string, Rejection> }>();

  add(judge: string, findings: readonly Finding[]): void {
    const own = obtain(this.#byJudge, judge, () => ({ samples: 0, groups: new Map() }));
    own.samples++;
    const errors = findings.filter(isError).map(shareable);
    if (errors.length === 0) return;
    const alike = JSON.stringify(errors.map(findingKey));
    const isFull = own.groups.size >= MAX_GROUPS && !own.groups.has(alike);
    obtain(own.groups, isFull ? '' : alike, () => ({
      count: 0,
      findings: isFull ? [FURTHER] : errors,
    })).count++;
  }

  /** Of the receivers that judged all `made` samples. */
  list(made: number): Record<string, Rejection[]> {
    const whole = [...this.#byJudge].filter(([, { samples }]) => samples === made);
    return Object.fromEntries(whole.map(([judge, { groups }]) => [judge, [...groups.values()]]));
  }
}
