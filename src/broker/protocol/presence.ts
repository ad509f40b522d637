/** The protocol's words for each kind of record. A stock broker has no reservations. */
export const PRESENCE_WORDS = {
  deployed: { current: 'currently-deployed', isLive: 'currentlyDeployed', ended: 'undeployedAt' },
  released: {
    current: 'currently-supported',
    isLive: 'currentlySupported',
    ended: 'supportEndedAt',
  },
  reserved: { current: 'currently-reserved', isLive: 'currentlyReserved', ended: 'endedAt' },
} as const;

/** A Yes that counts as live until it is recorded, is cancelled or lapses. */
export interface Reservation {
  agent: string;
  version: string;
  environment: string;
  until: string;
}

export const DEFAULT_RESERVATION_SECONDS = 3600;

export const MAX_RESERVATION_SECONDS = 86_400;
