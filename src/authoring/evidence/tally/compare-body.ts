import type { Finding } from '../../../model/finding.ts';
import { isObject } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { diagnose } from '../../../schema/diagnosis/diagnose.ts';
import { describeTypes, type Fault, fault } from '../../../schema/diagnosis/fault.ts';
import { resemblingPairs } from '../../../schema/diagnosis/renames.ts';
import { annotation } from '../../../schema/field-table.ts';
import { typeOf } from '../../../schema/nodes.ts';
import { PointerTree } from '../../../schema/pointer-tree.ts';
import type { JsonType } from '../../../schema/types.ts';
import { accepts } from '../../../schema/validate.ts';
import { type Marks, optionsFor } from '../../../traffic/masking/masked-body.ts';
import { isDataKey } from '../../infer/vocabulary.ts';
import type { Direction } from '../reference/graphs.ts';
import type { Place, Variant } from './place.ts';
import { withChoices } from '../../../schema/union-branch.ts';

type Fields = Record<string, unknown>;

/** Beyond this many, an object's undocumented keys are taken for data. */
const MAX_UNDOCUMENTED = 50;
/** What the diagnosis says of keys is worded for a sender. Here it is the document that is in doubt. */
const KEY_CODES = new Set(['missing-field', 'extra-field', 'lookalike-field', 'renamed-field']);
export const MEND = 'Make the document say what the API does, or mend the API.';

export interface CallBody extends Marks {
  body: unknown;
}

interface Context {
  direction: Direction;
  isRepeat: boolean | undefined;
  /** The credentials in use, which a server might echo as a key. */
  secrets: readonly string[];
  /** `documented` is the schema to mend. */
  report(path: string, found: Fault, documented: MergedSchema): void;
}

export const hasAnnotation = ({ parts }: MergedSchema, keyword: string): boolean =>
  parts.some((part) => annotation(part, keyword) === true);

const kindOf = (value: unknown): string => describeTypes([typeOf(value) as JsonType]);

/** Where in one message a value stands. */
interface Spot {
  /** Kept up only while there are faults or redactions to look up. */
  pointer: string;
  redacted: PointerTree | undefined;
  /** Whether the document says nothing of the whole body. */
  isBlank: boolean;
}

/** One message's walk through the places of its schema. */
class Sighting {
  isExplained = false;
  readonly #context: Context;
  readonly #faults: ReadonlyMap<string, Finding>;

  constructor(context: Context, faults: readonly Finding[]) {
    this.#context = context;
    this.#faults = new Map(faults.map((found) => [found.path, found]));
  }

  contradict(place: Place, found: Fault, documented = place.demands): void {
    place.isContradicted = this.isExplained = true;
    this.#context.report(place.path, found, documented);
  }

  visit(place: Place, value: unknown, spot: Spot): void {
    if (spot.redacted?.isNamed) return;
    place.count(this.#context.isRepeat);
    const { types } = place.demands;
    const type = typeOf(value) as JsonType;
    if (!types.includes(type)) {
      const message = `is ${kindOf(value)}, but is documented as ${describeTypes(types) || 'never present'}.`;
      const fix = type === 'null' ? 'Document it as nullable, or mend the API.' : MEND;
      return this.contradict(place, fault('type-disagrees', message, fix));
    }
    const found = this.#faults.get(spot.pointer);
    if (found) {
      const fix = `${MEND} The document asks: ${found.fix}`;
      this.contradict(place, fault('value-disagrees', found.message, fix));
    }
    const demands = withChoices(place.demands, value);
    const variant = place.variant(demands);
    if (isObject(value)) this.#visitFields(place, demands, value, spot);
    if (!Array.isArray(value) || (demands.isUnconstrained && !spot.isBlank)) return;
    const positions = Math.max(0, ...demands.parts.map((part) => part.prefixItems?.length ?? 0));
    for (const [index, item] of value.entries()) {
      const entry = entryOf(place, variant, demands.ofItem(index), index < positions ? index : '*');
      this.visit(entry, item, this.#below(spot, index));
    }
  }

  #below(spot: Spot, step: string | number): Spot {
    const { pointer, redacted } = spot;
    if (this.#faults.size === 0 && !redacted) return spot;
    return { ...spot, pointer: childPointer(pointer, step), redacted: redacted?.at(step) };
  }

  #visitFields(place: Place, demands: MergedSchema, value: Fields, spot: Spot): void {
    const variant = place.variant(demands);
    const fieldAt = (key: string, wanted: MergedSchema): Place =>
      obtain(variant.fields, key, () => place.inner(childPointer(place.path, key), wanted));
    const strays: string[] = [];
    for (const key of Object.keys(value)) {
      const field = demands.fields.get(key);
      const wanted = field ?? demands.ofKey(key);
      if (field && this.#context.direction === 'response' && hasAnnotation(field, 'writeOnly')) {
        const fix = 'Stop the API from returning it, or remove writeOnly.';
        const message = 'was returned, but is documented as write-only.';
        this.contradict(fieldAt(key, field), fault('write-only-returned', message, fix));
      } else if (field || (wanted !== MergedSchema.NONE && !wanted.isForbidding)) {
        const inner = field ? fieldAt(key, field) : entryOf(place, variant, wanted, '*');
        this.visit(inner, value[key], this.#below(spot, key));
      } else if (spot.isBlank || wanted.isForbidding || demands.fields.size > 0) {
        // An object with no field documented is free-form, and its keys may be data.
        strays.push(key);
        this.isExplained ||= wanted.isForbidding;
      }
    }
    for (const key of demands.required) {
      if (Object.hasOwn(value, key)) continue;
      const message = 'is documented as required, but a call went without it.';
      const fix = 'Make it optional or remove it, or mend the API.';
      this.contradict(
        fieldAt(key, demands.ofKey(key)),
        fault('required-but-absent', message, fix),
        demands,
      );
    }
    for (const key of strays) this.#visitStray(place, demands, value, key);
  }

  #visitStray(place: Place, demands: MergedSchema, value: Fields, key: string): void {
    const { undocumented } = place.variant(demands);
    const isData =
      !undocumented.has(key) &&
      (undocumented.size >= MAX_UNDOCUMENTED ||
        isDataKey(key) ||
        this.#context.secrets.some((secret) => key.includes(secret)));
    const name = isData ? '*' : key;
    const stray = obtain(undocumented, name, () => place.inner(childPointer(place.path, name)));
    const isKnown = stray.seen > 0;
    stray.count(this.#context.isRepeat);
    if (isKnown) return;
    const absent = [...demands.fields.keys()].filter((field) => !Object.hasOwn(value, field));
    const meant = isData ? undefined : resemblingPairs([key], absent, () => false).get(key);
    const fix = isData
      ? 'Its key looks like data: document the object as a map.'
      : meant === undefined
        ? 'Add it to the document.'
        : `Rename ${meant} to ${key} in the document, if they are the same field.`;
    const message = `came as ${kindOf(value[key])}, but is not documented.`;
    this.#context.report(stray.path, fault('undocumented-field', message, fix), demands);
  }
}

function entryOf(place: Place, variant: Variant, wanted: MergedSchema, step: number | '*'): Place {
  return obtain(variant.entries, wanted, () => place.inner(`${place.path}/${step}`, wanted));
}

/** Counts one message at `place`, and reports where it disagrees with its schema. */
export function sight(place: Place, message: CallBody, context: Context): void {
  const { body } = message;
  const [root] = place.demands.parts;
  const options = optionsFor(message, { reader: 'the document' });
  const rejections = root && !accepts(root, body) ? diagnose(root, body, options, [], false) : [];
  const ofValues = rejections.filter(({ code }) => !KEY_CODES.has(code));
  const sighting = new Sighting(context, ofValues);
  sighting.visit(place, body, {
    pointer: '',
    redacted: PointerTree.of(options.unchecked),
    isBlank: !root,
  });
  // The validator has the last word, also on what the walk has no finding for.
  const [unexplained] = sighting.isExplained ? [] : rejections;
  if (unexplained) {
    const words = `does not meet its schema (${unexplained.code}).`;
    sighting.contradict(place, fault('value-disagrees', words, MEND));
  }
}
