/** Each event, with when it happens. */
export const WEBHOOK_EVENTS = {
  contract_published: 'a pact is published',
  contract_content_changed: "a pact's content changes",
  contract_requiring_verification_published:
    'a live or main provider version has no result for a pact',
  samples_requiring_validation_published:
    "a live or main receiver version has a rule of its own to try on a sender's new samples",
  provider_verification_published: 'a result is published',
  provider_verification_succeeded: 'a result is published, and the gate says yes to its pair',
  provider_verification_failed: 'a result is published, and the gate says no to its pair',
  traffic_rejected: 'a live receiver rejects messages in production',
  deployment_broke_pair: 'a deployment or release leaves two live versions broken',
  waiver_expiring: 'a waiver of a live or main version ends within a week',
};

export type EventName = keyof typeof WEBHOOK_EVENTS;
