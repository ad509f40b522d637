import { serveJobs } from '../../broker/server/job-thread.ts';
import { doJob } from '../../broker/server/proofs/jobs.ts';

serveJobs(doJob);
