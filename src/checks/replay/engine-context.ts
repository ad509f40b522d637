import type { Finding } from '../../model/finding.ts';
import type { MessageSchema } from '../../schema/types.ts';
import type { Definitions } from './definitions.ts';
import type { ReplayJob } from './job.ts';
import type { Sampler } from './sample.ts';
import { ScanPlanner } from './scan/plan.ts';
import type { TallyBuilder } from './tally/tally.ts';
import type { Route } from '../../model/route.ts';

/** What all routes of one engine share. */
export interface EngineContext {
  job: ReplayJob;
  now: Date;
  builder: TallyBuilder;
  planner: ScanPlanner;
  definitions: Definitions;
  sampler: Sampler | undefined;
  isNamed: (route: Route) => boolean;
  /** Absent where no schema has a loss. */
  unprovedPlacesOf: ((expected: MessageSchema) => Finding[]) | undefined;
}
