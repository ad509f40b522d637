export type { Side, TrafficLine, TrafficMessage } from './line.ts';
export type { Recorder, RecorderStats } from './recorder.ts';
export { createRecorder, type RecorderOptions } from './file-recorder.ts';
