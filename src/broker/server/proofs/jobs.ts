import { type SamplesJob, judgeSamples } from './judge-samples.ts';
import { type PactJob, provePact, proveRoute, type RouteJob } from './prove-pact.ts';

export type ProofJob = PactJob | RouteJob | SamplesJob;

/** A job has one or more steps. One that ran out of time is taken up again at `from`. */
export interface JobRest {
  job: ProofJob;
  from: number;
}

export function doJob({ job, from }: JobRest): Iterable<unknown> {
  if (job.kind === 'route') return [proveRoute(job)];
  return job.kind === 'pact' ? provePact(job, from) : judgeSamples(job, from);
}
