export { createNatsRecorder, type NatsRecorderOptions } from '../traffic/nats/nats-recorder.ts';
