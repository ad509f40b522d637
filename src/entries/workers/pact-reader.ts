import { serveJobs } from '../../broker/server/job-thread.ts';
import { runTask, type TaskCall } from '../../broker/server/reading/tasks.ts';

serveJobs((call: TaskCall) => [runTask(call)]);
