import type { Finding } from '../../../model/finding.ts';
import { InputError } from '../../../support/input-error.ts';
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
import type { PlaceVariant, SchemaPlace } from '../../../traffic/places/schema-place.ts';
import { type PlaceVisitor, walkPlaces } from '../../../traffic/places/walk-places.ts';
import { withChoices } from '../../../schema/union-branch.ts';

type Fields = Record<string, unknown>;

const MAX_PLACES = 500_000;
/** Beyond this many, an object's undocumented keys are taken for data. */
const MAX_UNDOCUMENTED = 50;
/** What the diagnosis says of keys is worded for a sender. Here it is the document that is in doubt. */
const KEY_CODES = new Set(['missing-field', 'extra-field', 'lookalike-field', 'renamed-field']);
export const MEND = 'Make the document say what the API does, or mend the API.';

export interface CallBody extends Marks {
  body: unknown;
}

interface CallContext {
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
interface BodyPosition {
  /** Kept up only while there are faults or redactions to look up. */
  pointer: string;
  redacted: PointerTree | undefined;
}

/** A repeat is a second recording of a call. It counts only where the first one showed nothing. */
export function countOfCall(
  place: SchemaPlace,
  isRepeat: boolean | undefined,
  value?: unknown,
): void {
  if (place.tree.size > MAX_PLACES) {
    throw new InputError(`a message has more than the limit of ${MAX_PLACES} distinct places`);
  }
  if (!isRepeat || place.seen === 0) place.count(value);
}

/** Holds one body against the places of its documented schema. */
class BodyComparison implements PlaceVisitor<BodyPosition> {
  isExplained = false;
  readonly #context: CallContext;
  readonly #faults: ReadonlyMap<string, Finding>;
  /** Whether the document says nothing of the whole body. */
  readonly #isBlank: boolean;

  constructor(context: CallContext, faults: readonly Finding[], isBlank: boolean) {
    this.#context = context;
    this.#faults = new Map(faults.map((found) => [found.path, found]));
    this.#isBlank = isBlank;
  }

  contradict(place: SchemaPlace, found: Fault, documented = place.schema): void {
    place.isContradicted = this.isExplained = true;
    this.#context.report(place.path, found, documented);
  }

  enter(place: SchemaPlace, value: unknown, at: BodyPosition): PlaceVariant | undefined {
    if (at.redacted?.isNamed) return undefined;
    countOfCall(place, this.#context.isRepeat, value);
    const { types } = place.schema;
    const type = typeOf(value) as JsonType;
    if (!types.includes(type)) {
      const message = `is ${kindOf(value)}, but is documented as ${describeTypes(types) || 'never present'}.`;
      const fix = type === 'null' ? 'Document it as nullable, or mend the API.' : MEND;
      this.contradict(place, fault('type-disagrees', message, fix));
      return undefined;
    }
    const found = this.#faults.get(at.pointer);
    if (found) {
      const fix = `${MEND} The document asks: ${found.fix}`;
      this.contradict(place, fault('value-disagrees', found.message, fix));
    }
    const variant = place.variant(withChoices(place.schema, value));
    const isFreeList = type === 'array' && variant.schema.isUnconstrained && !this.#isBlank;
    return isFreeList ? undefined : variant;
  }

  below(at: BodyPosition, step: string | number): BodyPosition {
    if (this.#faults.size === 0 && !at.redacted) return at;
    return { pointer: childPointer(at.pointer, step), redacted: at.redacted?.at(step) };
  }

  positionsOf({ parts }: MergedSchema): number {
    return Math.max(0, ...parts.map((part) => part.prefixItems?.length ?? 0));
  }

  takesField(variant: PlaceVariant, key: string, field: MergedSchema): boolean {
    if (this.#context.direction !== 'response' || !hasAnnotation(field, 'writeOnly')) return true;
    const fix = 'Stop the API from returning it, or remove writeOnly.';
    const message = 'was returned, but is documented as write-only.';
    this.contradict(variant.field(key), fault('write-only-returned', message, fix));
    return false;
  }

  takesEntry(wanted: MergedSchema): boolean {
    return wanted !== MergedSchema.NONE && !wanted.isForbidding;
  }

  leave(variant: PlaceVariant, value: Fields, strays: string[]): void {
    const { schema } = variant;
    for (const key of schema.required) {
      if (Object.hasOwn(value, key)) continue;
      const message = 'is documented as required, but a call went without it.';
      const fix = 'Make it optional or remove it, or mend the API.';
      this.contradict(variant.field(key), fault('required-but-absent', message, fix), schema);
    }
    for (const key of strays) {
      const { isForbidding } = schema.ofKey(key);
      this.isExplained ||= isForbidding;
      // An object with no field documented is free-form, and its keys may be data.
      if (this.#isBlank || isForbidding || schema.fields.size > 0)
        this.#addStray(variant, value, key);
    }
  }

  #addStray(variant: PlaceVariant, value: Fields, key: string): void {
    const { undeclared, schema } = variant;
    const isData =
      !undeclared.has(key) &&
      (undeclared.size >= MAX_UNDOCUMENTED ||
        isDataKey(key) ||
        this.#context.secrets.some((secret) => key.includes(secret)));
    const stray = variant.stray(isData ? '*' : key);
    const isKnown = stray.seen > 0;
    countOfCall(stray, this.#context.isRepeat, value[key]);
    if (isKnown) return;
    const absent = [...schema.fields.keys()].filter((field) => !Object.hasOwn(value, field));
    const meant = isData ? undefined : resemblingPairs([key], absent, () => false).get(key);
    const fix = isData
      ? 'Its key looks like data: document the object as a map.'
      : meant === undefined
        ? 'Add it to the document.'
        : `Rename ${meant} to ${key} in the document, if they are the same field.`;
    const message = `came as ${kindOf(value[key])}, but is not documented.`;
    this.#context.report(stray.path, fault('undocumented-field', message, fix), schema);
  }
}

/** Counts one message at `place`, and reports where it disagrees with its schema. */
export function compareBody(place: SchemaPlace, message: CallBody, context: CallContext): void {
  const { body } = message;
  const [root] = place.schema.parts;
  const options = optionsFor(message, { reader: 'the document' });
  const rejections = root && !accepts(root, body) ? diagnose(root, body, options, [], false) : [];
  const ofValues = rejections.filter(({ code }) => !KEY_CODES.has(code));
  const comparison = new BodyComparison(context, ofValues, !root);
  walkPlaces(comparison, place, body, { pointer: '', redacted: PointerTree.of(options.unchecked) });
  // The validator has the last word, also on what the walk has no finding for.
  const [unexplained] = comparison.isExplained ? [] : rejections;
  if (unexplained) {
    const words = `does not meet its schema (${unexplained.code}).`;
    comparison.contradict(place, fault('value-disagrees', words, MEND));
  }
}
