import { serveLane } from '../../broker/server/lane.ts';
import { runTask, type TaskCall } from '../../broker/server/reading/tasks.ts';

serveLane((call: TaskCall) => [runTask(call)]);
