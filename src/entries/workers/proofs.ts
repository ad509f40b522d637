import { serveLane } from '../../broker/server/lane.ts';
import { doJob } from '../../broker/server/proofs/jobs.ts';

serveLane(doJob);
