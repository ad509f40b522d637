import type { JsonObject } from '../../../support/json.ts';

/** One interaction for the stock verifier to judge. */
export interface StockJob {
  id: number;
  /** A pact that holds only this interaction. */
  pact: JsonObject;
  /** What the sender made, for a message. */
  message?: { bytes: Uint8Array; contentType: string; metadata: JsonObject };
  /** Where the provider listens, for HTTP or for the transport of a plugin. */
  provider?: {
    url: string;
    headers: Record<string, string>;
    /** The key in `headers`, spelled as in the pact, that holds the request's content type. */
    contentTypeName: string;
    transport: string | undefined;
  };
  /** What setting up the provider states gave, for `fromProviderState`. */
  stateValues: JsonObject;
}

export interface StockMismatch {
  type: string;
  mismatch: string;
  path?: string;
  key?: string;
  actual?: unknown;
}

/** The part of the stock verifier's JSON result that is read. */
export interface StockResult {
  result: boolean;
  interactionResults?: unknown[];
  errors: { mismatch: { message?: string; mismatches?: StockMismatch[] } }[];
}

export type StockAnswer = { id: number } & ({ result: StockResult } | { crash: string });
