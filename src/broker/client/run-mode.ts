/** Whether a run publishes what it finds. The caller's word wins over the variable. */
export const isPublishing = ({ publish }: { publish?: boolean }): boolean =>
  publish ?? process.env.PACT_BROKER_PUBLISH_VERIFICATION_RESULTS === 'true';

/** Whether a webhook started this run so that a receiver judges the samples of one sender version. */
export const isOnlyValidating = (): boolean => !!process.env.AGENT_PACT_SENDER_VERSION;
