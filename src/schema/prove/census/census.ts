import { closedLength } from '../../diagnosis/constraints.ts';
import { Demands } from '../../diagnosis/demands.ts';
import type { SchemaNode } from '../../types.ts';
import { isListed } from '../../values.ts';
import { attempt } from '../logic/budget.ts';
import { ANYTHING, is, not, type Term, UNIQUE } from '../logic/terms.ts';
import type { Pair } from '../pair.ts';
import { CONSTRAINTS } from '../translate/constraints.ts';
import { choose } from './choices.ts';
import { isRefusedKey, namedBySender, surveyKeys } from './keys.ts';
import { passesOutright, surveyOutright, typeTraits, unsafeInteger } from './outright.ts';
import { memberSite, narrowed, rootSite, type Site, type Step } from './site.ts';
import { toEntries, toField, toItem, toItems } from './steps.ts';
import { Survey } from './survey.ts';

/** A break that recurs deeper than this is taken to recur at every depth, which no list can hold. */
const MAX_ROUNDS = 2;

/** What the receiver asks of some members of a value. `key` is the name of a declared field. */
interface Member {
  step: Step;
  demands: Demands;
  key?: string;
}

/**
 * Follows the diagnosis through the receiver's schema, for all of the sender's messages at once. At
 * each place it splits the rejected values by the traits that the diagnosis goes by. One value of
 * each class then shows the codes of them all.
 */
class Census extends Survey {
  readonly #trail: Demands[] = [];

  visit(outer: Site, demands: Demands, key = ''): void {
    if (this.#trail.filter((earlier) => earlier === demands).length === MAX_ROUNDS) {
      this.isComplete = false;
      return;
    }
    const site = narrowed(this.terms, outer, not(this.meeting(demands.parts)));
    surveyOutright(this, site, demands, key);
    this.#trail.push(demands);
    this.#choose(narrowed(this.terms, site, passesOutright(this.terms, demands)), demands, key, 0);
    this.#trail.pop();
  }

  /** Goes on with each side of the unions and conditions, from the part at the index `from` on. */
  #choose(site: Site, demands: Demands, key: string, from: number): void {
    const hasChoices = (part: SchemaNode, index: number): unknown =>
      index >= from && (part.anyOf ?? part.oneOf ?? part.condition ?? part.dependentSchemas);
    const index = demands.parts.findIndex(hasChoices);
    if (index === -1) return this.#visitParts(site, demands);
    this.eachClass(site, ANYTHING, ({ value }) => {
      const { nodes, traits } = choose(this, site, demands.parts[index] as SchemaNode, value);
      const sides = nodes.filter((node) => node !== undefined);
      const passes = (side: SchemaNode): Term => passesOutright(this.terms, Demands.NONE.and(side));
      const alike = this.alike([...traits, ...sides.map(passes)], value);
      const inner = narrowed(this.terms, site, alike);
      let chosen = demands;
      for (const side of sides) {
        if (this.holds(passes(side), value)) chosen = chosen.and(side);
        else surveyOutright(this, inner, Demands.NONE.and(side), key);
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

  #visitParts(site: Site, demands: Demands): void {
    const { parts } = demands;
    const own = parts.flatMap((part) => this.#traitsOf(part));
    const traits = [...typeTraits(this.terms), unsafeInteger(this.terms), ...own];
    let [hasObjects, hasLists] = [false, false];
    this.eachClass(site, ANYTHING, ({ value }) => {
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
    if (hasObjects) this.#visitMembers(site, this.#fieldsAt(site, demands));
    if (hasLists) this.#visitMembers(site, this.#itemsAt(site, demands));
  }

  /** Surveys the keys of an object, and gives the members whose values are judged. */
  #fieldsAt(site: Site, demands: Demands): Member[] {
    const { terms, pair } = this;
    const named = [...new Set([...demands.fields.keys(), ...namedBySender(site)])];
    surveyKeys(this, site, demands, named);
    const members = named.flatMap((key): Member[] => {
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
      if (isRefusedKey(demands, key)) this.draw(memberSite(site, step), ANYTHING);
      if (!demands.ofKey(key).isForbidding) members.push({ step, demands: demands.ofKey(key) });
      rest.push(not(alike));
    }
    return members;
  }

  #itemsAt({ senderNodes }: Site, demands: Demands): Member[] {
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

  #visitMembers(site: Site, members: readonly Member[]): void {
    const failing = members.map(
      (member) => [member, member.step.lift(not(this.meeting(member.demands.parts)))] as const,
    );
    this.eachCase(site, new Map(failing), ({ step, demands, key }) =>
      this.visit(memberSite(site, step), demands, key),
    );
  }
}

/**
 * Every code and place with which the receiver's schema rejects a message with only declared fields
 * or, given those as `declared`, the further ones of any message.
 */
export function takeCensus(pair: Pair, declared?: Survey): Survey {
  const census = new Census(pair, declared?.ways);
  attempt(
    () =>
      census.visit(
        rootSite(pair.sender.checker.root),
        Demands.NONE.and(pair.receiver.checker.root),
      ),
    () => void (census.isComplete = false),
  );
  return census;
}
