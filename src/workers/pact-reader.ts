import { serveLane } from '../broker/lane.ts';
import { runTask, type TaskCall } from '../broker/reading/tasks.ts';

serveLane((call: TaskCall) => [runTask(call)]);
