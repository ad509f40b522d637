/** Each event, with when it happens. */
export const WEBHOOK_EVENTS = {
  contract_published: 'a pact is published',
  contract_content_changed: "a pact's content changes",
  contract_requiring_verification_published:
    'a live or main provider version has no result for a pact',
  samples_requiring_validation_published:
    "a live or main receiver version has a rule of its own to try on a sender's new samples",
  provider_verification_published: 'a result is published',
  provider_verification_succeeded: 'a passing result is published',
  provider_verification_failed: 'a failing result is published',
};

export type EventName = keyof typeof WEBHOOK_EVENTS;
