// The contracts, messages and waivers from which random fleets are made.
import { z } from 'zod';

const CURRENCIES = z.enum(['EUR', 'USD']);
const base = z.object({ amount: z.number(), total: z.number(), currency: CURRENCIES });

export const RECEIVERS = {
  base,
  described: base.describe('What to bill.'),
  lenient: base.extend({ currency: z.string().optional() }),
  euros: base.extend({ currency: z.enum(['EUR', 'CHF']) }),
  small: base.extend({ amount: z.number().max(100) }),
  coercing: base.extend({ amount: z.coerce.number(), currency: z.string().regex(/^(eur|usd)$/i) }),
  // These two have one and the same pact.
  balanced: base.refine(({ amount, total }) => amount === total),
  covered: base.refine(({ amount, total }) => amount <= total),
};

const tight = z.strictObject({
  amount: z.number().min(0).max(100),
  total: z.number(),
  currency: z.enum(['EUR']),
});

/** A sender may also publish no schema. */
export const SENDERS = {
  none: undefined,
  tight,
  dollars: tight.extend({ currency: CURRENCIES }),
  large: tight.extend({ amount: z.number() }),
  sloppy: tight.extend({ currency: z.enum(['EUR', 'eur', 'GBP']) }),
  forgetful: tight.extend({ currency: z.enum(['EUR']).optional() }),
};

export const PLAIN = { amount: 5, total: 5, currency: 'EUR' };

/** Each differs from the plain message in one field. */
export const MESSAGES = [
  PLAIN,
  { ...PLAIN, currency: 'USD' },
  { ...PLAIN, currency: 'eur' },
  { ...PLAIN, currency: 'GBP' },
  { amount: 5, total: 5 },
  { ...PLAIN, amount: 500, total: 500 },
  { ...PLAIN, amount: '5' },
  { ...PLAIN, total: 9 },
  { ...PLAIN, total: 1 },
];

export const WAIVABLE = [
  ['enum-near-miss', '/currency'],
  ['not-in-enum', '/currency'],
  ['missing-field', '/currency'],
  ['out-of-range', '/amount'],
  ['unproved-place', ''],
  ['unexpected-type', ''],
  ['sender-error', ''],
];

export const ROUTES = [
  { from: 'shop', to: 'billing', type: 'order' },
  { from: 'shop', to: 'ledger', type: 'order' },
  { from: 'billing', to: 'ledger', type: 'invoice' },
];

export const DAY_MS = 86_400_000;
/** For how long the broker takes traffic as recent, and the recorder keeps it. */
export const TRAFFIC_MS = 7 * DAY_MS;

export interface Version {
  agent: string;
  number: string;
  /** By sender. A route that is left out is one that this version has dropped. */
  expects: Record<string, keyof typeof RECEIVERS | undefined>;
  example: number;
  sends?: {
    schema: keyof typeof SENDERS;
    /** Indices into MESSAGES, made in turn. -1 throws. */
    makes: number[];
    keepSamples: boolean;
  };
  waivers: any[];
  /** What its published runs have made, in the form of `makes`. */
  made: Set<number>;
}

/** The messages of one route that were recorded at one time. */
export interface Batch {
  route: (typeof ROUTES)[number];
  time: number;
  sender: Version;
  messages: object[];
  /** The receiver versions against which it was replayed, and whether with their own validators. */
  replays: { receiver: Version; withContracts: boolean }[];
}

export interface Fleet {
  routes: typeof ROUTES;
  versions: Version[];
  live: Map<string, Version>;
  traffic: Batch[];
}
