// What the patterns of many routes begin with.

export const PACTICIPANT = '/pacticipants/:pacticipant';
export const VERSION = `${PACTICIPANT}/versions/:version`;
export const BRANCH = `${PACTICIPANT}/branches/:name`;
export const PROVIDER = '/pacts/provider/:provider';
export const PAIR = `${PROVIDER}/consumer/:consumer`;
export const ENVIRONMENT = '/agent-pact/environments/:name';
export const CONTENT = `${PAIR}/pact-version/:sha`;
export const LABEL = `${PACTICIPANT}/labels/:label`;
export const RECEIVERS = '/agent-pact/receivers';
export const TOKENS = '/agent-pact/tokens';
export const WEBHOOK_LISTS = [
  '',
  '/provider/:provider',
  '/consumer/:consumer',
  '/provider/:provider/consumer/:consumer',
].map((scope) => `/webhooks${scope}`);

export const HEARTBEAT = '/diagnostic/status/heartbeat';
