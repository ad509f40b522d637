/** Whether a webhook started this run so that a receiver judges the samples of one sender version. */
export const isOnlyValidating = (): boolean => !!process.env.AGENT_PACT_SENDER_VERSION;
