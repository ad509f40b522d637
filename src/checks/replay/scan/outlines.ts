// Goes through a body that the scanner has refused, and leaves a blank for what it refuses again.

import { Blank, Outline, SOUND } from '../../../schema/diagnosis/outline.ts';
import { standsAt } from './literal-table.ts';
import {
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  holdsNumeral,
  OPEN_BRACE,
  OPEN_BRACKET,
  parseSpan,
  REFUSED,
  skipSpace,
} from './memory.ts';
import type { ArrayRule, ObjectRule, ScanPlan } from './plan.ts';
import { skipString, skipValue } from './syntax.ts';
import { areSurelyDistinct } from './unique-items.ts';
import { resetRetries, scanValue, taggedAt, wasRefused } from './values.ts';

/** Each level may scan its part of the line once more. */
const MAX_DEPTH = 8;

const MAX_TRAILS = 8192;
const MAX_TRAIL_BYTES = 64;
/** After so many bodies have found no room, the trails make way for those of newer traffic. */
const MAX_LOST_BODIES = 100_000;

/**
 * What has been read of a body is noted as steps. A list is its rule, its members and END. An
 * object is its rule, its keys and END, and a key is followed by its member unless that is sound.
 * A member is a list, an object, BLANK, SOUND, or TAG and a value.
 */
const [END, BLANK, TAG] = [Symbol('end'), Symbol('blank'), Symbol('tag')];
/** In place of the first of an object's unnamed members. */
const UNNAMED = Symbol('unnamed');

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

/** Where something stands that fills a blank. */
export interface Filling {
  blank: number;
  start: number;
  end: number;
  /** Only for an unnamed member. */
  keyStart: number;
}

/** The first `count` of `all` are those of the last body, in its order. The rest await reuse. */
export const fillings = { all: [] as Filling[], count: 0 };

export const keyOf = ({ keyStart }: Filling): unknown => parseSpan(keyStart, skipString(keyStart));

const fill = (blank: number, start: number, depth: number, keyStart: number): number => {
  const filling = (fillings.all[fillings.count++] ??= { blank, start, end: 0, keyStart });
  filling.blank = blank;
  filling.start = start;
  filling.keyStart = keyStart;
  return (filling.end = skipValue(start, depth));
};

const isComposite = (start: number): boolean =>
  byteAt(start) === OPEN_BRACE || byteAt(start) === OPEN_BRACKET;

export class Outliner {
  /** The position after the last body that had an outline. */
  end = REFUSED;
  readonly #steps: unknown[] = [];
  #stepAt = 0;
  #blanks = 0;
  #hasNewKey = false;
  /** Of the unnamed members of each object that is open. */
  readonly #keyStarts: number[] = [];
  #keys = 0;
  #firstTrail = newTrail(undefined);
  /** Undefined once the body has left the trails that are remembered. */
  #trail: Trail | undefined;
  #trails = 0;
  #lostBodies = 0;
  /** The body has not been scanned, and may be sound. */
  #isGuess = false;

  /** The outline of a body that was refused, if it has one. Most faults recur, and their outline too. */
  read(plan: ScanPlan, start: number): Outline | undefined {
    if (!this.#walk(plan, start, false)) return undefined;
    const trail = this.#trail;
    let outline = trail?.outline;
    if (outline) outline.recurs = true;
    else {
      this.#stepAt = this.#blanks = 0;
      const made = this.#make();
      if (!(made instanceof Outline)) return undefined;
      outline = made;
      if (trail) trail.outline = outline;
      else if (++this.#lostBodies === MAX_LOST_BODIES) this.#forget();
    }
    plan.repeatsOutline = outline === plan.lastOutline;
    return (plan.lastOutline = outline);
  }

  /** Gives the outline of a body that is wrong in a known way, which then needs no scan of its own. */
  recognise(plan: ScanPlan, start: number): Outline | undefined {
    const outline = this.#walk(plan, start, true) ? this.#trail?.outline : undefined;
    if (!outline) [plan.repeatsOutline, plan.lastOutline] = [false, undefined];
    return outline;
  }

  #forget(): void {
    this.#firstTrail = newTrail(undefined);
    this.#trails = this.#lostBodies = 0;
  }

  #walk(plan: ScanPlan, start: number, isGuess: boolean): boolean {
    // Steps that left the trails may be large texts.
    if (this.#trail === undefined) this.#steps.length = 0;
    fillings.count = this.#stepAt = this.#blanks = this.#keys = 0;
    this.#hasNewKey = false;
    this.#isGuess = isGuess;
    this.#trail = this.#firstTrail;
    if (isGuess) resetRetries();
    try {
      return (this.end = this.#refused(plan, start, 0)) !== REFUSED;
    } catch {
      // As in scanBody.
      return false;
    }
  }

  /** The member whose steps come next. */
  #make(): unknown {
    const steps = this.#steps;
    const step = steps[this.#stepAt++];
    if (step === SOUND) return SOUND;
    if (step === TAG) return steps[this.#stepAt++];
    if (step === BLANK) return new Blank(this.#blanks++);
    const rule = step as ArrayRule | ObjectRule;
    if ('items' in rule) {
      const items: unknown[] = [];
      while (steps[this.#stepAt] !== END) items.push(this.#make());
      this.#stepAt++;
      return new Outline(items, rule.parts);
    }
    // Without a prototype it is a plain table, and a new key costs the engine no new class.
    const members = (this.#hasNewKey ? Object.create(null) : {}) as Record<string, unknown>;
    let unnamed: Blank | undefined;
    for (let key; (key = steps[this.#stepAt++]) !== END;) {
      const next = steps[this.#stepAt];
      const isSound = typeof next === 'string' || next === END || next === UNNAMED;
      if (key === UNNAMED) unnamed = new Blank(this.#blanks++);
      else members[key as string] = isSound ? SOUND : this.#make();
    }
    return new Outline(members, rule.parts, unnamed);
  }

  #note(step: unknown): void {
    if (!this.#isGuess) this.#steps[this.#stepAt++] = step;
    const trail = this.#trail;
    if (trail === undefined) return;
    const { likely } = trail;
    this.#trail = likely !== undefined && likely.step === step ? likely : this.#follow(trail, step);
  }

  #follow(trail: Trail, step: unknown): Trail | undefined {
    let next = trail.next?.get(step);
    if (next === undefined && this.#trails < MAX_TRAILS && !this.#isGuess) {
      this.#trails++;
      (trail.next ??= new Map()).set(step, (next = newTrail(step)));
    }
    return (trail.likely = next);
  }

  /** Scans a value, unless it is known or likely to be refused. */
  #skipSound(plan: ScanPlan, start: number, depth: number): number {
    const isSuspect = this.#isGuess
      ? typeof this.#trail?.likely?.step === 'object'
      : wasRefused(start, depth);
    return isSuspect ? REFUSED : scanValue(plan, start, depth);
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
    this.#note(BLANK);
    return fill(this.#blanks++, start, depth, start);
  }

  #array(rule: ArrayRule, start: number, depth: number): number {
    const { prefix, items } = rule;
    this.#note(rule);
    let at = skipSpace(start + 1);
    for (let index = 0, hasMore = byteAt(at) !== CLOSE_BRACKET; hasMore; index++) {
      const plan = index < prefix.length ? (prefix[index] as ScanPlan) : items;
      const end = this.#skipSound(plan, at, depth);
      if (end !== REFUSED) this.#note(SOUND);
      at = end === REFUSED ? this.#refused(plan, at, depth) : end;
      if (at === REFUSED) return REFUSED;
      at = skipSpace(at);
      hasMore = byteAt(at) === COMMA;
      if (hasMore) at = skipSpace(at + 1);
    }
    this.#note(END);
    return byteAt(at) === CLOSE_BRACKET ? at + 1 : REFUSED;
  }

  /** The diagnosis picks a union's branch by its tag, so that one keeps its value. */
  #tag(plan: ScanPlan, start: number, depth: number, word: string | undefined): number {
    const end = word === undefined ? skipValue(start, depth) : scanValue(plan, start, depth);
    if (end === REFUSED) return REFUSED;
    if (isComposite(start) || end - start > MAX_TRAIL_BYTES) this.#trail = undefined;
    const value = word ?? parseSpan(start, end);
    if (word === undefined && holdsNumeral(value, start, end)) return REFUSED;
    this.#note(TAG);
    // A trail takes -0 for 0, and so does the diagnosis.
    this.#note(value);
    return end;
  }

  #object(
    rule: ObjectRule,
    start: number,
    depth: number,
    tagName: string | undefined,
    tagWord: string | undefined,
  ): number {
    const { members, unnamed } = rule;
    const firstKey = this.#keys;
    this.#note(rule);
    let previous = members.opening;
    let at = start;
    let tags = 0;
    let blank: number | undefined;
    do {
      const likely = previous.likelyNext;
      const member = standsAt(likely, at) ? likely : members.after(previous, at);
      if (member === undefined) break;
      previous = member;
      const { plan } = member.value;
      const value = skipSpace(at + member.length);
      const keyStart = plan === unnamed ? skipSpace(skipSpace(at) + 1) : REFUSED;
      const isUnnamed = keyStart !== REFUSED && members.isUnnamed(member, keyStart);
      // A refused list or object may have an outline of its own, for which it needs its key.
      let end = isUnnamed ? scanValue(plan, value, depth) : REFUSED;
      if (keyStart !== REFUSED) this.#keyStarts[this.#keys++] = keyStart;
      if (isUnnamed && (end !== REFUSED || plan.isForbidding || !isComposite(value))) {
        if (blank === undefined) this.#note(UNNAMED);
        blank ??= this.#blanks++;
        at = end === REFUSED ? fill(blank, value, depth, keyStart) : end;
        continue;
      }
      const key = members.keyOf(member, at);
      this.#hasNewKey ||= key !== member.value.key;
      if (key === '__proto__' || (key === tagName && ++tags > 1)) return REFUSED;
      if (key.length > MAX_TRAIL_BYTES) this.#trail = undefined;
      this.#note(key);
      if (key === tagName) at = this.#tag(plan, value, depth, tagWord);
      else {
        if (!isUnnamed) end = this.#skipSound(plan, value, depth);
        at = end === REFUSED ? this.#refused(plan, value, depth) : end;
      }
    } while (at !== REFUSED && byteAt(at) !== CLOSE_BRACE);
    if (at === REFUSED) return REFUSED;
    // Of a key that stands twice, the parser keeps only the second value.
    const mayHideValue = blank !== undefined && !unnamed?.isFree;
    if (mayHideValue && !areSurelyDistinct(this.#keyStarts, firstKey, this.#keys)) return REFUSED;
    this.#keys = firstKey;
    at = skipSpace(at === start ? at + 1 : at);
    this.#note(END);
    return byteAt(at) === CLOSE_BRACE ? at + 1 : REFUSED;
  }
}
