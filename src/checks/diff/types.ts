import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import type { Party } from '../../schema/prove/types.ts';

export const ROLES = ['receiver', 'sender', 'both'] as const;

/** What the owner of a schema does with its messages. Its counterpart does the other. */
export type OwnerRole = (typeof ROLES)[number];

/** Those who were written for the old schema. */
export type Counterpart = 'old-senders' | 'old-receivers';

export interface DiffOptions {
  /** The role of the owner of a lone schema. The default is `receiver`. */
  role?: OwnerRole;
  /** Assumes that nobody sends a field which the schema does not declare. */
  declaredOnly?: boolean;
  /** The work after which one comparison is undecided. */
  maxSteps?: number;
}

export interface DiffFinding extends Finding {
  /** The tool, route or file concerned. Empty for two lone schemas. */
  subject: string;
  /** Whom it breaks, or may break. */
  breaks?: Counterpart;
  /** It breaks only in the other direction, where the old version meets a new counterpart. */
  isReverse?: true;
}

/** A changed keyword that says what a place means, such as `description` or `annotations.title`. */
export interface Edit {
  path: string;
  keyword: string;
  /** Each is absent where that version lacks the keyword. */
  before?: Json;
  after?: Json;
}

export interface Change {
  subject: string;
  change: 'added' | 'removed' | 'changed';
  /** `neither` when both orders break, and `unknown` when a proof is undecided. */
  deployFirst: 'senders' | 'receivers' | 'either' | 'neither' | 'unknown';
  /** For each counterpart that breaks, a message that shows it. */
  witnesses?: Partial<Record<Counterpart, Json>>;
  edits?: Edit[];
}

export interface Diff {
  /** No counterpart written for the old version breaks, and that is certain. */
  ok: boolean;
  findings: DiffFinding[];
  changes: Change[];
}

/** One thing in a document that can change by itself. */
export interface DiffSubject {
  name: string;
  role: OwnerRole;
  /** Absent where there is no schema to compare, as in a classic HTTP interaction. */
  party?: Party;
  /** Whatever else must stay the same for the comparison of schemas to say it all. */
  details?: Json;
  /** A tool's entry in its list, for its description and annotations. */
  tool?: Readonly<Record<string, unknown>> | undefined;
  /** Whether others count on it, as on a tool. A consumer may drop its own expectation freely. */
  isPromised: boolean;
  /** The subject that it belongs to, as an output does to its tool. The two come and go as one. */
  partOf?: string;
}
