import type { Finding } from '../../../model/finding.ts';
import type { Json } from '../../../support/json.ts';
import { groupBy } from '../../../support/lists.ts';
import { MAX_FINDINGS_OF_A_KIND } from '../../diagnosis/finding-list.ts';
import type { SchemaNode } from '../../types.ts';
import { not, type Term, type Terms } from '../logic/terms.ts';
import type { SchemaPair } from '../pair.ts';
import type { LocatedValue, SenderPlace } from './sender-place.ts';
import { TooCostly } from '../../budget.ts';

/** One way in which messages are rejected: a code at the places that `pattern` matches. */
export interface Rejection {
  pattern: string;
  finding: Finding;
  message: Json;
}

type Rejections = ReadonlyMap<string, Rejection>;

/** A value at a place, with the message that holds it and all that is wrong with that. */
export interface RejectedValue extends LocatedValue {
  message: Json;
  findings: Finding[];
}

const keyOf = (pattern: string, code: string): string => `${code} ${pattern}`;

/** Whether the diagnosis may have left a fault unnamed. */
function isCutShort(findings: readonly Finding[]): boolean {
  const kinds = groupBy(findings, ({ code, path, group }) => code + (group ?? path));
  return (
    findings.length === 0 ||
    findings.some(({ code }) => code === 'too-many-findings' || code === 'invalid-value') ||
    [...kinds.values()].some(({ length }) => length >= MAX_FINDINGS_OF_A_KIND)
  );
}

/** Draws rejected messages of the sender, and notes what the real diagnosis says of them. */
export class RejectionSampler {
  readonly pair: SchemaPair;
  readonly terms: Terms;
  readonly rejections = new Map<string, Rejection>();
  /** Turns false once some messages are left of which it is not known how they are rejected. */
  isComplete = true;
  /** The places at which a way was found that is not among the `declared`. */
  readonly undeclaredPlaces = new Set<string>();
  readonly #sent: Term;
  readonly #declared: Rejections | undefined;

  /** Given the ways of the messages with only `declared` fields, it samples all messages. */
  constructor(pair: SchemaPair, declared?: Rejections) {
    this.pair = pair;
    this.terms = pair.terms;
    this.#sent = pair.sent(!declared);
    this.#declared = declared;
  }

  /** True of the values that meet all the nodes. */
  meeting(nodes: readonly SchemaNode[]): Term {
    return this.terms.and(nodes.map((node) => this.pair.atMost.termOf(node)));
  }

  holds(term: Term, value: Json): boolean {
    return this.pair.solver.holds(term, value);
  }

  /** True of the values that none of the `traits` tells from `value`. */
  alike(traits: readonly Term[], value: Json): Term {
    return this.terms.and(traits.map((trait) => (this.holds(trait, value) ? trait : not(trait))));
  }

  has(pattern: string, code: string): boolean {
    const key = keyOf(pattern, code);
    return this.rejections.has(key) || !!this.#declared?.has(key);
  }

  /** Notes the findings at the sample's place or, with a pointer `below` it, there. */
  note(place: SenderPlace, { path, message, findings }: RejectedValue, below = ''): boolean {
    const pattern = place.pattern + below;
    const own = findings.filter((finding) => finding.path === path + below);
    for (const finding of own) {
      const key = keyOf(pattern, finding.code);
      if (this.rejections.has(key) || this.#declared?.has(key)) continue;
      this.rejections.set(key, { pattern, finding, message });
      if (this.#declared) this.undeclaredPlaces.add(pattern);
    }
    return own.length > 0;
  }

  /** A value at the place of which `term` is true, if there is one. Its findings are noted. */
  draw(place: SenderPlace, term: Term): RejectedValue | undefined {
    const outcome = this.pair.find(() => [place.lift(term), this.#sent]);
    if (outcome.status === 'empty') return undefined;
    if (this.terms.budget.left < 0) throw new TooCostly('the search ran out of steps');
    const message = outcome.status === 'found' ? outcome.value : undefined;
    const located =
      message === undefined
        ? undefined
        : place.valuesIn(message).find(({ value }) => this.holds(term, value));
    if (message === undefined || !located) {
      this.isComplete = false;
      return undefined;
    }
    const sample = { ...located, message, findings: this.pair.diagnose(message) };
    this.pair.payForDiagnosis(message);
    if (isCutShort(sample.findings)) this.isComplete = false;
    this.note(place, sample);
    return sample;
  }

  /** Splits the values of `term` into classes, and draws one of each. `classOf` gives a value's class. */
  eachClass(place: SenderPlace, term: Term, classOf: (sample: RejectedValue) => Term): void {
    const rest = [term];
    for (let next; (next = this.draw(place, this.terms.and(rest)));) rest.push(not(classOf(next)));
  }

  /** Visits each of the `cases` whose term is true of some value at the place. */
  eachCase<Case>(
    place: SenderPlace,
    cases: ReadonlyMap<Case, Term>,
    visit: (found: Case, sample: RejectedValue) => void,
  ): void {
    const left = new Map(cases);
    for (let next; (next = this.draw(place, this.terms.or([...left.values()])));) {
      for (const [found, term] of left) {
        if (!this.holds(term, next.value)) continue;
        left.delete(found);
        visit(found, next);
      }
    }
  }
}
