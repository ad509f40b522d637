// Goes through a body that the scanner has refused, and parses only what it refuses again.

import { Outline, SOUND } from '../../../schema/diagnosis/outline.ts';
import { isComposite } from '../../../support/json.ts';
import { standsAt } from './literal-table.ts';
import {
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  holdsNumeral,
  parseSpan,
  REFUSED,
  skipSpace,
} from './memory.ts';
import type { ArrayRule, ObjectRule, ScanPlan } from './plan.ts';
import { skipValue } from './syntax.ts';
import { scanValue, taggedAt, wasRefused } from './values.ts';

/** Each level may scan its part of the line once more. */
const MAX_DEPTH = 8;
/** With more faults than this, parsing the whole body is quicker. */
const MAX_PARSED = 32;

const MAX_TRAILS = 4096;
const MAX_TRAIL_BYTES = 64;

/**
 * What has been read of a body is noted as steps. A list is LIST, its rule's parts, its members and
 * END. An object is OBJECT, its parts, each key with its member, and END.
 */
const [LIST, OBJECT, END] = [Symbol('list'), Symbol('object'), Symbol('end')];

/** Stands for all the steps up to one. Equal steps make equal outlines. */
interface Trail {
  step: unknown;
  /** The one that followed it last time. */
  likely: Trail | undefined;
  next: Map<unknown, Trail> | undefined;
  outline: Outline | undefined;
}

const newTrail = (step: unknown): Trail => ({
  step,
  likely: undefined,
  next: undefined,
  outline: undefined,
});

export class Outliner {
  /** The position after the last body that was read, or REFUSED where it has no outline. */
  end = REFUSED;
  #parsed = 0;
  readonly #steps: unknown[] = [];
  #stepAt = 0;
  #hasNewKey = false;
  readonly #firstTrail = newTrail(undefined);
  /** Undefined once the body has left the trails that are remembered. */
  #trail: Trail | undefined;
  #trails = 0;

  /**
   * An outline of the body, or the body itself. It holds only if `end` is not REFUSED. Most faults
   * recur, and then so does the very same outline, which need not be made or diagnosed again.
   */
  read(plan: ScanPlan, start: number): unknown {
    // Steps that left the trails may be large values.
    if (this.#trail === undefined) this.#steps.length = 0;
    this.#parsed = this.#stepAt = 0;
    this.#hasNewKey = false;
    this.#trail = this.#firstTrail;
    try {
      this.end = this.#refused(plan, start, 0);
    } catch {
      // As in scanBody.
      this.end = REFUSED;
    }
    if (this.end === REFUSED) return undefined;
    const trail = this.#trail as Trail | undefined;
    if (trail?.outline) {
      trail.outline.recurs = true;
      return trail.outline;
    }
    this.#stepAt = 0;
    const made = this.#make();
    if (trail && made instanceof Outline) trail.outline = made;
    return made;
  }

  /** The member whose steps come next. */
  #make(): unknown {
    const steps = this.#steps;
    const step = steps[this.#stepAt++];
    if (step !== LIST && step !== OBJECT) return step;
    const parts = steps[this.#stepAt++] as Outline['parts'];
    // Without a prototype it is a plain table, and a new key costs the engine no new class.
    const members =
      step === LIST
        ? []
        : ((this.#hasNewKey ? Object.create(null) : {}) as Record<string, unknown>);
    while (steps[this.#stepAt] !== END) {
      if (Array.isArray(members)) (members as unknown[]).push(this.#make());
      else members[steps[this.#stepAt++] as string] = this.#make();
    }
    this.#stepAt++;
    return new Outline(members, parts);
  }

  #note(step: unknown): void {
    this.#steps[this.#stepAt++] = step;
    const trail = this.#trail;
    if (trail === undefined) return;
    const { likely } = trail;
    this.#trail = likely !== undefined && likely.step === step ? likely : this.#follow(trail, step);
  }

  #follow(trail: Trail, step: unknown): Trail | undefined {
    let next = trail.next?.get(step);
    if (next === undefined && this.#trails < MAX_TRAILS) {
      this.#trails++;
      (trail.next ??= new Map()).set(step, (next = newTrail(step)));
    }
    return (trail.likely = next);
  }

  #member(plan: ScanPlan, from: number, depth: number, asSound: unknown = SOUND): number {
    const start = skipSpace(from);
    const end = wasRefused(start, depth) ? REFUSED : scanValue(plan, start, depth);
    if (end === REFUSED) return this.#refused(plan, start, depth);
    this.#note(asSound);
    return end;
  }

  #refused(plan: ScanPlan, start: number, depth: number): number {
    const { arrays, objects, tag } = plan;
    const byte = depth < MAX_DEPTH ? byteAt(start) : 0;
    if (byte === OPEN_BRACKET && arrays?.length === 1 && plan.hasOutline) {
      return this.#array(arrays[0] as ArrayRule, start, depth + 1);
    }
    if (byte === OPEN_BRACE && objects && plan.hasOutline) {
      const tagged = tag && taggedAt(tag, start, depth + 1);
      if (tag && !tagged) return this.#object(tag.outside, start, depth + 1, tag.name, undefined);
      const rules = tagged?.rules ?? objects;
      const rule = rules.length === 1 ? rules[0] : undefined;
      if (rule) return this.#object(rule, start, depth + 1, tagged && tag?.name, tagged?.word);
    }
    return this.#whole(start, depth);
  }

  #whole(start: number, depth: number): number {
    const end = ++this.#parsed > MAX_PARSED ? REFUSED : skipValue(start, depth);
    if (end === REFUSED) return REFUSED;
    const value = parseSpan(start, end);
    if (holdsNumeral(value, start, end)) return REFUSED;
    // A trail takes -0 for 0, and so does the diagnosis.
    if (isComposite(value) || end - start > MAX_TRAIL_BYTES) this.#trail = undefined;
    this.#note(value);
    return end;
  }

  #array({ prefix, items, parts }: ArrayRule, start: number, depth: number): number {
    this.#note(LIST);
    this.#note(parts);
    let at = skipSpace(start + 1);
    for (let index = 0, hasMore = byteAt(at) !== CLOSE_BRACKET; hasMore; index++) {
      at = this.#member(index < prefix.length ? (prefix[index] as ScanPlan) : items, at, depth);
      if (at === REFUSED) return REFUSED;
      at = skipSpace(at);
      hasMore = byteAt(at) === COMMA;
      if (hasMore) at++;
    }
    this.#note(END);
    return byteAt(at) === CLOSE_BRACKET ? at + 1 : REFUSED;
  }

  /** The diagnosis picks a union's branch by its tag, so that one keeps its value. */
  #object(
    { members, parts }: ObjectRule,
    start: number,
    depth: number,
    tagName: string | undefined,
    tagWord: string | undefined,
  ): number {
    this.#note(OBJECT);
    this.#note(parts);
    let previous = members.opening;
    let at = start;
    let tags = 0;
    do {
      const likely = previous.likelyNext;
      const member = standsAt(likely, at) ? likely : members.after(previous, at);
      if (member === undefined) break;
      const key = members.keyOf(member, at);
      this.#hasNewKey ||= key !== member.value.key;
      const isTag = key === tagName;
      if (key === '__proto__' || (isTag && ++tags > 1)) return REFUSED;
      if (key.length > MAX_TRAIL_BYTES) this.#trail = undefined;
      this.#note(key);
      at =
        isTag && tagWord === undefined
          ? this.#whole(skipSpace(at + member.length), depth)
          : this.#member(member.value.plan, at + member.length, depth, isTag ? tagWord : SOUND);
      if (at === REFUSED) return REFUSED;
      previous = member;
    } while (byteAt(at) !== CLOSE_BRACE);
    at = skipSpace(at === start ? at + 1 : at);
    this.#note(END);
    return byteAt(at) === CLOSE_BRACE ? at + 1 : REFUSED;
  }
}
