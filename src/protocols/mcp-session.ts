import { hash } from 'node:crypto';

/** A session's id lets its holder use the session, so its conversation is named by a digest. */
export const conversationOfSession = (sessionId: string | undefined): string | undefined =>
  sessionId && `session-${hash('sha256', sessionId).slice(0, 16)}`;
