import type { ObservedEvidence, ProvedEvidence, TestedEvidence } from './extras.ts';
import type { Provenance } from './kept-samples.ts';
import { shortCommits } from './short-commits.ts';
import { groupBy, sum } from '../../support/lists.ts';
import { count } from '../../support/text.ts';

export function describeTested({ status, samples, failed, moreSamples }: TestedEvidence): string {
  if (status === 'none') return 'no result';
  if (status === 'example-only') return 'example only';
  if (status === 'unvalidated') {
    return `${samples > 0 ? count(samples, 'sample') : 'the example'} met the schema; the receiver's own code has yet to judge`;
  }
  if (samples === 0) return status;
  const tally =
    failed === 0 ? count(samples, 'sample') : `${failed} of ${count(samples, 'sample')} failed`;
  if (moreSamples) return `undecided, ${tally}; about ${moreSamples} more would settle it`;
  return status === 'failed' && failed > 0 ? tally : `${status}, ${tally}`;
}

export function describeProvenance(provenance: Provenance): string {
  const { model, inputs, fingerprint, inherited = [], calls, tokens } = provenance;
  const sources = groupBy(inherited, ({ version, madeAt }) => {
    const maker = version === undefined ? 'a run' : `version ${shortCommits(version)}`;
    return `${maker} of ${madeAt.slice(0, 10)}`;
  });
  return [
    model !== undefined && `model ${model}`,
    inputs && `inputs ${inputs.join(', ')} (fingerprint ${fingerprint?.slice(0, 8)})`,
    ...[...sources].map(([source, parts]) => {
      const amount = sum(parts, ({ samples }) => samples);
      return `${count(amount, 'sample')} inherited from ${source}`;
    }),
    `cost ${count(calls, 'call')}${tokens === undefined ? '' : ` and ${count(tokens, 'token')}`}`,
  ]
    .filter(Boolean)
    .join('; ');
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
  if (messages === 0 && status !== 'none') return 'no message to replay, since some were lost';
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
