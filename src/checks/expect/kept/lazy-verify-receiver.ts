import type { verifyReceiver as loaded } from './verify-receiver.ts';

/**
 * Runs a receiver's real validators, and any handlers, on the samples that its senders have kept in
 * a broker. It is loaded when it is called, so that other tests do not wait for it.
 */
export const verifyReceiver: typeof loaded = async (receiver, options) =>
  (await import('./verify-receiver.ts')).verifyReceiver(receiver, options);
