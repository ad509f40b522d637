// Goes through a body that the scanner has refused, and parses only what it refuses again.

import { Outline, SOUND } from '../../../schema/diagnosis/outline.ts';
import { standsAt } from './literal-table.ts';
import {
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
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
const END = Symbol('end');

/** Stands for all that has been read of a body so far. Equal trails end in equal outlines. */
interface Trail {
  next: Map<unknown, Trail> | undefined;
  outline: Outline | undefined;
}

export class Outliner {
  /** The position after the last value that was read, or REFUSED where it has no outline. */
  end = REFUSED;
  #parsed = 0;
  readonly #firstTrail: Trail = { next: undefined, outline: undefined };
  /** Undefined once the body has left the trails that are remembered. */
  #trail: Trail | undefined;
  #trails = 0;

  /**
   * An outline of the body, or the body itself. It holds only if `end` is not REFUSED. Most faults
   * recur, and then so does the very same outline, which need not be diagnosed again.
   */
  read(plan: ScanPlan, start: number): unknown {
    this.#parsed = 0;
    this.#trail = this.#firstTrail;
    try {
      const read = this.#refused(plan, start, 0);
      const trail = this.end === REFUSED ? undefined : this.#trail;
      if (!trail || !(read instanceof Outline)) return read;
      if (trail.outline) trail.outline.recurs = true;
      return (trail.outline ??= read);
    } catch {
      // As in scanBody.
      return this.#giveUp();
    }
  }

  #follow(step: unknown): void {
    const trail = this.#trail;
    if (trail === undefined) return;
    this.#trail = trail.next?.get(step);
    if (this.#trail !== undefined || this.#trails === MAX_TRAILS) return;
    this.#trails++;
    this.#trail = { next: undefined, outline: undefined };
    (trail.next ??= new Map()).set(step, this.#trail);
  }

  #giveUp(): undefined {
    this.end = REFUSED;
    return undefined;
  }

  #member(plan: ScanPlan, from: number, depth: number): unknown {
    const start = skipSpace(from);
    this.end = wasRefused(start, depth) ? REFUSED : scanValue(plan, start, depth);
    if (this.end === REFUSED) return this.#refused(plan, start, depth);
    this.#follow(SOUND);
    return SOUND;
  }

  #refused(plan: ScanPlan, start: number, depth: number): unknown {
    const { arrays, objects, tag } = plan;
    const byte = depth < MAX_DEPTH ? byteAt(start) : 0;
    if (byte === OPEN_BRACKET && arrays?.length === 1 && !arrays[0]?.isUnique) {
      return this.#array(arrays[0] as ArrayRule, start, depth + 1);
    }
    if (byte === OPEN_BRACE && objects) {
      const tagged = tag && taggedAt(tag, start, depth + 1);
      if (tag && !tagged) return this.#object(tag.outside, start, depth + 1, tag.name, undefined);
      const rules = tagged?.rules ?? objects;
      const rule = rules.length === 1 ? rules[0] : undefined;
      if (rule) {
        return this.#object(rule, start, depth + 1, tagged && tag?.name, tagged?.word);
      }
    }
    return this.#whole(start, depth);
  }

  #whole(start: number, depth: number): unknown {
    this.end = ++this.#parsed > MAX_PARSED ? REFUSED : skipValue(start, depth);
    if (this.end === REFUSED) return undefined;
    const value = parseSpan(start, this.end);
    const isPlain = typeof value !== 'object' || value === null;
    // A map takes -0 for 0, and so does the diagnosis.
    if (isPlain && this.end - start <= MAX_TRAIL_BYTES) this.#follow(value);
    else this.#trail = undefined;
    return value;
  }

  #array({ prefix, items, parts }: ArrayRule, start: number, depth: number): Outline | undefined {
    const members: unknown[] = [];
    this.#follow(parts);
    let at = skipSpace(start + 1);
    for (let hasMore = byteAt(at) !== CLOSE_BRACKET; hasMore;) {
      const index = members.length;
      members.push(
        this.#member(index < prefix.length ? (prefix[index] as ScanPlan) : items, at, depth),
      );
      if (this.end === REFUSED) return undefined;
      at = skipSpace(this.end);
      hasMore = byteAt(at) === COMMA;
      if (hasMore) at++;
    }
    this.end = byteAt(at) === CLOSE_BRACKET ? at + 1 : REFUSED;
    this.#follow(END);
    return new Outline(members, parts);
  }

  /** The diagnosis picks a union's branch by its tag, so that one keeps its value. */
  #object(
    rule: ObjectRule,
    start: number,
    depth: number,
    tagName: string | undefined,
    tagWord: string | undefined,
  ): Outline | undefined {
    // Without a prototype it is a plain table, and a new key costs the engine no new class.
    const members = Object.create(null) as Record<string, unknown>;
    this.#follow(rule.parts);
    this.#follow(tagWord);
    let previous = rule.members.opening;
    let at = start;
    do {
      const likely = previous.likelyNext;
      const member = standsAt(likely, at) ? likely : rule.members.after(previous, at);
      if (member === undefined) break;
      const { plan } = member.value;
      const key = rule.members.keyOf(member, at);
      const isTag = key === tagName;
      if (key === '__proto__' || (isTag && Object.hasOwn(members, key))) return this.#giveUp();
      if (key.length > MAX_TRAIL_BYTES) this.#trail = undefined;
      this.#follow(key);
      const value =
        isTag && tagWord === undefined
          ? this.#whole(skipSpace(at + member.length), depth)
          : this.#member(plan, at + member.length, depth);
      if (this.end === REFUSED) return undefined;
      members[key] = isTag && value === SOUND ? tagWord : value;
      at = this.end;
      previous = member;
    } while (byteAt(at) !== CLOSE_BRACE);
    at = skipSpace(at === start ? at + 1 : at);
    this.end = byteAt(at) === CLOSE_BRACE ? at + 1 : REFUSED;
    this.#follow(END);
    return new Outline(members, rule.parts);
  }
}
