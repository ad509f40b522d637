import { once } from './eventually.ts';
import { loadLevenshtein } from './on-demand.cjs';

const levenshtein = once(loadLevenshtein);

/** A name without its case and separators: `dry_run`, `dry-run` and `dryRun` fold alike. */
export function foldName(name: string): string {
  return name.replace(/[-_.\s]/g, '').toLowerCase();
}

/** Edits from one word to the other, where two neighbours that changed places count as one. */
function editsBetween(a: string, b: string): number {
  const edits = levenshtein().distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  const at = a.split('').findIndex((letter, index) => letter !== b[index]);
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2) ? 1 : 2;
}

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const folded = foldName(word);
  let best: string | undefined;
  let tooFar = folded.length < 4 ? 1 : folded.length < 6 ? 2 : 3;
  for (const candidate of candidates) {
    const other = foldName(candidate);
    if (Math.abs(other.length - folded.length) >= tooFar) continue;
    const edits = editsBetween(folded, other);
    if (edits < tooFar) [best, tooFar] = [candidate, edits];
  }
  return best;
}

/** " Did you mean x?", or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const meant = nearest(word, candidates);
  return meant === undefined ? '' : ` Did you mean ${meant}?`;
}
