import { type Finding, isError } from '../../../model/finding.ts';
import type { Json } from '../../../support/json.ts';
import { matchesPointer, valueAt } from '../../../support/pointer.ts';
import { isListed } from '../../values.ts';
import { findRejections } from '../rejections/search.ts';
import type { RejectionSampler, Rejection } from '../rejections/sampler.ts';
import { attempt } from '../logic/budget.ts';
import { not } from '../logic/terms.ts';
import type { SchemaPair } from '../pair.ts';
import { EMPTY } from '../search/theory.ts';
import type { ProofFinding } from '../types.ts';
import { confirmed, withWitness } from './breaks.ts';
import { asUndeclared } from './undeclared.ts';

const placeOf = ({ path, group }: Finding): string => group ?? path;
const lastStep = (pointer: string): string => pointer.slice(pointer.lastIndexOf('/'));

/** Adds to a proof's findings until they name every code and place of a rejection. */
class Completion {
  isExhaustive = true;
  readonly #pair: SchemaPair;
  readonly #findings: ProofFinding[];
  /** The errors among the findings and behind them. */
  readonly #errors: ProofFinding[];

  constructor(pair: SchemaPair, findings: ProofFinding[]) {
    this.#pair = pair;
    this.#findings = findings;
    this.#errors = findings.filter(isError);
  }

  /** Adds the rejections that a search found. Without `isDeclared`, they need an undeclared field. */
  add({ rejections, isComplete }: RejectionSampler, isDeclared: boolean): void {
    this.isExhaustive &&= isComplete;
    this.#pair.refill();
    for (const way of rejections.values()) this.#addWay(way, isDeclared);
  }

  #addWay({ pattern, finding, message }: Rejection, isDeclared: boolean): void {
    const pair = this.#pair;
    const code = isDeclared ? finding.code : 'undeclared-field';
    // The made-up name of an undeclared field already stands for any.
    const reach = ({ path }: Finding): string =>
      isDeclared ? pattern : pattern.replace(/\/\*$/, () => lastStep(path));
    pair.terms.budget.spend(this.#errors.length >> 3);
    let listed = this.#errors.find(
      (error) =>
        error.code === code &&
        matchesPointer(pattern, error.path) &&
        (error.standsFor ?? reach(error)) === reach(error),
    );
    if (!listed) {
      const witness = confirmed(pair, pair.sent(isDeclared), message, finding);
      if (witness === undefined) return void (this.isExhaustive = false);
      listed = withWitness(isDeclared ? finding : asUndeclared(pair, finding), witness);
      this.#list(listed, witness);
    }
    if (reach(listed) !== listed.path) listed.standsFor = reach(listed);
  }

  /** A further code at a known place stays behind the first, unless the sender spells its value out. */
  #list(finding: ProofFinding, witness: Json): void {
    const value = valueAt(witness, finding.path);
    const isSpeltOut = this.#pair.sender.nodes.some(
      ({ values }) => values && isListed(values)(value),
    );
    const front = isSpeltOut
      ? undefined
      : (this.#findings.find((other) => isError(other) && placeOf(other) === placeOf(finding)) ??
        (finding.code === 'undeclared-field' ? this.#errors[0] : undefined));
    if (front) (front.behind ??= []).push(finding);
    else this.#findings.push(finding);
    this.#errors.push(finding);
  }
}

/**
 * Completes the `findings` of a breaking proof in place, and says whether that is sure to have
 * worked. Waivers name a code and a place, so one that is left out would pass unseen.
 */
export function completeBreaks(
  pair: SchemaPair,
  findings: ProofFinding[],
  declaredOnly: boolean,
): boolean {
  const completion = new Completion(pair, findings);
  const addAll = (): boolean => {
    pair.refill();
    const declared = findRejections(pair);
    completion.add(declared, true);
    const isClosed = (): boolean =>
      pair.find(() => [pair.sent(false), not(pair.sent(true))]) === EMPTY;
    if (completion.isExhaustive && !declaredOnly && !isClosed()) {
      pair.refill();
      completion.add(findRejections(pair, declared), false);
    }
    return completion.isExhaustive;
  };
  return attempt(addAll, () => false);
}
