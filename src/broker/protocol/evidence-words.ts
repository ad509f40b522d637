import type { ObservedEvidence, ProvedEvidence, TestedEvidence } from './extras.ts';
import { count } from '../../support/text.ts';

export function describeTested({ status, samples, failed }: TestedEvidence): string {
  if (status === 'none') return 'no result';
  if (status === 'example-only') return 'example only';
  if (status === 'unvalidated') {
    return `${samples > 0 ? count(samples, 'sample') : 'the example'} met the schema; the receiver's own code has yet to judge`;
  }
  if (samples === 0) return status;
  const tally =
    failed === 0 ? count(samples, 'sample') : `${failed} of ${count(samples, 'sample')} failed`;
  return status === 'failed' && failed > 0 ? tally : `${status}, ${tally}`;
}

const PROOFS: Record<ProvedEvidence['status'], string> = {
  proved: 'every message that the sender may send is accepted',
  failed: 'failed',
  waived: 'failed, waived',
  undecided: 'no proof either way',
  none: 'no published schema',
};

export function describeProved({ status }: ProvedEvidence): string {
  return PROOFS[status];
}

export function describeObserved({
  status,
  messages,
  rejected,
  newlyRejected,
}: ObservedEvidence): string {
  const all = count(messages, 'message');
  const newly = `would reject ${newlyRejected} of ${all} that the live receiver accepts`;
  return {
    none: 'no recent traffic',
    clean: `${all}, all accepted`,
    rejected: `${rejected} of ${all} rejected, which no live receiver accepts`,
    uncompared: `${rejected} of ${all} rejected, not compared with the live receiver`,
    unexplained: `${rejected} of ${all} rejected by the receiver's own code`,
    stale: `${newly}, in old traffic`,
    unreplayed: `${all}, not replayed against this version`,
    unexpected: `${all}, which this version does not expect`,
    'given-up': `${all}, of a type that this version has given up`,
    failed: newly,
    waived: `${newly}, waived`,
  }[status];
}
