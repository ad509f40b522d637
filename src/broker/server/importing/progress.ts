import type { Ref, StoredPact } from '../model.ts';

/** What an import has done so far. */
export interface ImportProgress {
  added: Record<'agents' | 'versions' | 'pacts' | 'results' | 'environments' | 'live', number>;
  /** The numbers of the versions that the other broker has, by agent. */
  versions: Map<string, Set<string>>;
  /** One pact for each content, through which its results are asked for. */
  contents: Map<string, StoredPact>;
  newRefs: (Ref & { pacticipant: string; created: string })[];
}
