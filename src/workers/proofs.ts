import { serveLane } from '../broker/lane.ts';
import { doJob } from '../broker/proofs/jobs.ts';

serveLane(doJob);
