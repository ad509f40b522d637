import { closedLength } from '../../diagnosis/constraints.ts';
import { MergedSchema } from '../../diagnosis/merged-schema.ts';
import type { SchemaNode } from '../../types.ts';
import { isListed } from '../../values.ts';
import { attempt } from '../logic/budget.ts';
import { ANYTHING, is, not, type Term, UNIQUE } from '../logic/terms.ts';
import type { SchemaPair } from '../pair.ts';
import { CONSTRAINTS } from '../translate/constraints.ts';
import { choose } from './choices.ts';
import { isRefusedKey, namedBySender, sampleKeys } from './keys.ts';
import { passesOutright, sampleOutright, typeTraits, unsafeInteger } from './outright.ts';
import { memberPlace, narrowed, rootPlace, type SenderPlace } from './sender-place.ts';
import { type MemberStep, toEntries, toField, toItem, toItems } from '../logic/member-steps.ts';
import { RejectionSampler } from './sampler.ts';

/** A break that recurs deeper than this is taken to recur at every depth, which no list can hold. */
const MAX_ROUNDS = 2;

/** What the receiver asks of some members of a value. `key` is the name of a declared field. */
interface ExpectedMember {
  step: MemberStep;
  demands: MergedSchema;
  key?: string;
}

/**
 * Follows the diagnosis through the receiver's schema, for all of the sender's messages at once. At
 * each place it splits the rejected values by the traits that the diagnosis goes by. One value of
 * each class then shows the codes of them all.
 */
class RejectionSearch extends RejectionSampler {
  readonly #trail: MergedSchema[] = [];

  visit(outer: SenderPlace, demands: MergedSchema, key = ''): void {
    if (this.#trail.filter((earlier) => earlier === demands).length === MAX_ROUNDS) {
      this.isComplete = false;
      return;
    }
    const place = narrowed(this.terms, outer, not(this.meeting(demands.parts)));
    sampleOutright(this, place, demands, key);
    this.#trail.push(demands);
    this.#choose(narrowed(this.terms, place, passesOutright(this.terms, demands)), demands, key, 0);
    this.#trail.pop();
  }

  /** Goes on with each side of the unions and conditions, from the part at the index `from` on. */
  #choose(place: SenderPlace, demands: MergedSchema, key: string, from: number): void {
    const hasChoices = (part: SchemaNode, index: number): unknown =>
      index >= from && (part.anyOf ?? part.oneOf ?? part.condition ?? part.dependentSchemas);
    const index = demands.parts.findIndex(hasChoices);
    if (index === -1) return this.#visitParts(place, demands);
    this.eachClass(place, ANYTHING, ({ value }) => {
      const { nodes, traits } = choose(this, place, demands.parts[index] as SchemaNode, value);
      const sides = nodes.filter((node) => node !== undefined);
      const passes = (side: SchemaNode): Term =>
        passesOutright(this.terms, MergedSchema.NONE.and(side));
      const alike = this.alike([...traits, ...sides.map(passes)], value);
      const inner = narrowed(this.terms, place, alike);
      let chosen = demands;
      for (const side of sides) {
        if (this.holds(passes(side), value)) chosen = chosen.and(side);
        else sampleOutright(this, inner, MergedSchema.NONE.and(side), key);
      }
      this.#choose(inner, chosen, key, index + 1);
      return alike;
    });
  }

  /** What the faults of a value in itself depend on, as far as `part` goes. */
  #traitsOf(part: SchemaNode): Term[] {
    const { terms, pair } = this;
    const { minItems = 0, maxItems = Infinity, minProperties = 0, maxProperties = Infinity } = part;
    const { contains, minContains = 1, maxContains = Infinity } = part;
    const sizes = [
      minItems,
      maxItems + 1,
      closedLength(part) + 1,
      minProperties,
      maxProperties + 1,
    ];
    const counts = contains ? [minContains, maxContains + 1] : [];
    return [
      ...CONSTRAINTS.string(pair.atMost, part),
      ...CONSTRAINTS.number(pair.atMost, part),
      ...sizes.filter(Number.isFinite).map((size) => terms.size(size)),
      ...counts
        .filter(Number.isFinite)
        .map((count) => terms.items(0, this.meeting([contains as SchemaNode]), count)),
      part.uniqueItems ? UNIQUE : ANYTHING,
      part.not ? this.meeting([part.not]) : ANYTHING,
      part.values ? terms.exactly(part.values) : ANYTHING,
    ];
  }

  #visitParts(place: SenderPlace, demands: MergedSchema): void {
    const { parts } = demands;
    const own = parts.flatMap((part) => this.#traitsOf(part));
    const traits = [...typeTraits(this.terms), unsafeInteger(this.terms), ...own];
    let [hasObjects, hasLists] = [false, false];
    this.eachClass(place, ANYTHING, ({ value }) => {
      const [isObject, isList] = [this.holds(is('object'), value), Array.isArray(value)];
      hasObjects ||= isObject;
      hasLists ||= isList;
      // How these keywords are reported depends on what else is wrong with the message.
      const isErratic = ({
        values,
        unevaluatedProperties,
        unevaluatedItems,
      }: SchemaNode): unknown =>
        (values && !isListed(values)(value)) ||
        (isObject && unevaluatedProperties) ||
        (isList && unevaluatedItems);
      if (parts.some(isErratic)) this.isComplete = false;
      return this.alike(traits, value);
    });
    if (hasObjects) this.#visitMembers(place, this.#fieldsAt(place, demands));
    if (hasLists) this.#visitMembers(place, this.#itemsAt(place, demands));
  }

  /** Samples the keys of an object, and gives the members whose values are judged. */
  #fieldsAt(place: SenderPlace, demands: MergedSchema): ExpectedMember[] {
    const { terms, pair } = this;
    const named = [...new Set([...demands.fields.keys(), ...namedBySender(place)])];
    sampleKeys(this, place, demands, named);
    const members = named.flatMap((key): ExpectedMember[] => {
      const member = { step: toField(terms, key), demands: demands.ofKey(key) };
      if (demands.fields.has(key)) return [{ ...member, key }];
      return member.demands.isForbidding ? [] : [member];
    });

    const traits = demands.parts.flatMap(({ patternProperties = [], propertyNames }) => [
      ...[...patternProperties].map(([pattern]) => terms.string('pattern', pattern)),
      ...(propertyNames ? [this.meeting([propertyNames])] : []),
    ]);
    const unnamed = not(terms.among(named));
    const rest = [is('string'), unnamed];
    for (let next; (next = pair.find(() => rest)).status !== 'empty';) {
      if (next.status === 'unknown') {
        this.isComplete = false;
        break;
      }
      const [key, alike] = [next.value as string, this.alike(traits, next.value)];
      const step = toEntries(terms, terms.and([unnamed, alike]));
      if (isRefusedKey(demands, key)) this.draw(memberPlace(place, step), ANYTHING);
      if (!demands.ofKey(key).isForbidding) members.push({ step, demands: demands.ofKey(key) });
      rest.push(not(alike));
    }
    return members;
  }

  #itemsAt({ senderNodes }: SenderPlace, demands: MergedSchema): ExpectedMember[] {
    const described = [...demands.parts, ...senderNodes].map((n) => n.prefixItems?.length ?? 0);
    const closed = Math.min(...demands.parts.map(closedLength));
    const numbered = Math.min(closed, Math.max(...described));
    const members = Array.from({ length: numbered }, (_, index) => ({
      step: toItem(this.terms, index),
      demands: demands.ofItem(index),
    }));
    const others = { step: toItems(this.terms, numbered), demands: demands.ofItem(numbered) };
    return closed === Infinity ? [...members, others] : members;
  }

  #visitMembers(place: SenderPlace, members: readonly ExpectedMember[]): void {
    const failing = members.map(
      (member) => [member, member.step.lift(not(this.meeting(member.demands.parts)))] as const,
    );
    this.eachCase(place, new Map(failing), ({ step, demands, key }) =>
      this.visit(memberPlace(place, step), demands, key),
    );
  }
}

/**
 * Every code and place with which the receiver's schema rejects a message with only declared fields
 * or, given those as `declared`, the further ones of any message.
 */
export function findRejections(pair: SchemaPair, declared?: RejectionSampler): RejectionSampler {
  const search = new RejectionSearch(pair, declared?.rejections);
  attempt(
    () =>
      search.visit(
        rootPlace(pair.sender.checker.root),
        MergedSchema.NONE.and(pair.receiver.checker.root),
      ),
    () => void (search.isComplete = false),
  );
  return search;
}
