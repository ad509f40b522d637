import { canonicalJson } from '../../support/canonical.ts';
import { ZOD_KEYWORD } from '../../schema/zod-rule/definition.ts';
import { acceptsLess, holdsLoss, type SchemaSide, type Sketch } from './losses.ts';

interface ObjectSketch extends Sketch {
  properties?: Record<string, Sketch>;
  required?: string[];
  additionalProperties?: Sketch | false;
}

/** The output of sides with a default or a fallback is told from other output. */
type View = SchemaSide | 'filled-output';

type FieldSketch = Sketch | false | undefined;

const STRUCTURAL = /^(\$ref|allOf|anyOf|oneOf|patternProperties|propertyNames)$/;

const isPlainObject = (sketch: Sketch): sketch is ObjectSketch =>
  sketch.type === 'object' && !Object.keys(sketch).some((key) => STRUCTURAL.test(key));

const isScalar = ({ type, enum: values }: Sketch): boolean =>
  values !== undefined || (type !== undefined && !/object|array/.test(JSON.stringify(type)));

/** Whether `sketch` may refuse a key that the other side of an intersection declares. */
export const mayBeClosed = (sketch: Sketch): boolean =>
  /"additionalProperties":false|"\$ref"|"propertyNames"/.test(JSON.stringify(sketch));

/**
 * Zod refuses a key only when both sides do, and merges their outputs, whereas each member of an
 * `allOf` judges alone. So two objects are folded into one.
 */
export function intersect(
  sides: [Sketch, Sketch],
  side: View,
  follow: (sketch: Sketch) => Sketch,
): Sketch {
  const [left, right] = [follow(sides[0]), follow(sides[1])];
  if (canonicalJson(left) === canonicalJson(right)) return left;
  // A rule judges its side whole, so it can be neither folded nor spread over branches.
  if (ZOD_KEYWORD in left || ZOD_KEYWORD in right) {
    const isOpen = [left, right].every(
      (part) => !/"(object|record)"|"\$ref"/.test(JSON.stringify(part)),
    );
    return isOpen && side === 'input' ? { allOf: [left, right] } : acceptsLess({}, 'intersection');
  }
  for (const [union, other] of [
    [left, right],
    [right, left],
  ] as const) {
    if (!Array.isArray(union.anyOf)) continue;
    const anyOf = union.anyOf.map((branch: Sketch) => intersect([branch, other], side, follow));
    return { ...union, anyOf };
  }
  if (isPlainObject(left) && isPlainObject(right)) return fold(left, right, side, follow);
  const isExact = isScalar(left) || isScalar(right) || ![left, right].some(mayBeClosed);
  return isExact ? { allOf: [left, right] } : acceptsLess({}, 'intersection');
}

function fold(
  left: ObjectSketch,
  right: ObjectSketch,
  side: View,
  follow: (sketch: Sketch) => Sketch,
): Sketch {
  const objects = [left, right];
  const both = (parts: FieldSketch[]): Sketch | undefined => {
    const [first, second] = parts.filter((part) => typeof part === 'object');
    if (!first || !second) return first;
    return side === 'input' ? { allOf: [first, second] } : intersect([first, second], side, follow);
  };
  const fieldOf = (
    { properties = {}, additionalProperties }: ObjectSketch,
    key: string,
  ): FieldSketch => (Object.hasOwn(properties, key) ? properties[key] : additionalProperties);
  function field(key: string): Sketch | undefined {
    const parts = objects.map((object) => fieldOf(object, key));
    const merged = both(parts);
    const isAlwaysOnBoth = objects.every(({ required }) => required?.includes(key));
    const isOnBoth = parts.every((part) => typeof part === 'object');
    if (side !== 'filled-output' || isAlwaysOnBoth || !isOnBoth) return merged;
    // What one side fills in for an absent field, the other side never sees.
    const declared = parts.filter((_, index) =>
      Object.hasOwn(objects[index]?.properties ?? {}, key),
    );
    const isKept = parts.every((part) => part === parts[0]);
    return isKept ? merged : acceptsLess({ anyOf: [merged, ...declared] }, 'intersection');
  }
  const keys = new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)));
  const others = objects.map(({ additionalProperties }) => additionalProperties);
  const folded = {
    type: 'object',
    properties: Object.fromEntries([...keys].map((key) => [key, field(key)])),
    required: [...new Set(objects.flatMap(({ required = [] }) => required))],
    additionalProperties: others.every((other) => other === false) ? false : both(others),
  };
  const isRefined = objects.some((object) => holdsLoss({ ...object, properties: undefined }));
  return isRefined ? acceptsLess(folded, 'refinement') : folded;
}
