import { InputError } from '../support/input-error.ts';
import { isObject, MAX_NESTING, nestsDeeperThan, TOO_DEEP } from '../support/json.ts';
import { applyDiscriminator } from './discriminator.ts';
import { type Draft, hasBooleanBounds, isDisputed } from './drafts.ts';
import { refuseInnerRules } from './extension.ts';
import { checkKeywords, isConstraint, isSchema, malformed } from './keywords.ts';
import { createNode, inPlaceNodes, nodesLeadingTo } from './nodes.ts';
import { readKeywords } from './read-keywords.ts';
import { limitSubschemas, type SchemaLocation, References } from './references.ts';
import type { JsonSchema, Reading, SchemaNode } from './types.ts';

const REFERENCE_KEYWORDS = ['$ref', '$dynamicRef', '$recursiveRef'];

interface ResolveOptions {
  /** Other documents that references may lead to, by URI. */
  documents?: Readonly<Record<string, JsonSchema>>;
  /** The draft of a schema that names none. */
  draft?: Draft;
  /** Whether `format` is asserted. It is by default. */
  formats?: boolean;
  /** By default disputed keywords are enforced, and under `not`, `if` or `oneOf` both readings must hold. */
  reading?: Reading | undefined;
}

const DISPUTED = new WeakMap<SchemaNode, string>();

/** The place of the first keyword of a resolved schema that validators disagree about. */
export const disputedIn = (root: SchemaNode): string | undefined => DISPUTED.get(root);

/**
 * Whether enforcing a keyword of these nodes can make the whole schema accept more. It can in a
 * `oneOf`, by keeping a second branch from matching. There only what stands beside a `$ref` counts:
 * whoever tags branches with a later draft's `const` has a validator that knows it.
 */
function isNegated(disputed: ReadonlySet<SchemaNode>, nodes: SchemaNode[]): boolean {
  const leading = nodesLeadingTo(disputed, nodes);
  const besideRef = [...disputed].filter(({ source }) => isObject(source) && '$ref' in source);
  const leadingToRef = nodesLeadingTo(besideRef, nodes);
  return nodes.some(
    ({ not, condition, oneOf = [] }) =>
      [not, condition?.when].some((node) => node && leading.has(node)) ||
      (oneOf.length > 1 && oneOf.some((branch) => leadingToRef.has(branch))),
  );
}

/** The outermost place of each dynamic anchor on the way to a subschema. */
interface DynamicScope {
  anchors: ReadonlyMap<string, SchemaLocation>;
  key: string;
}

function entering({ resource }: SchemaLocation, outer: DynamicScope): DynamicScope {
  if (resource.dynamicAnchors.size === 0) return outer;
  const anchors = new Map([...resource.dynamicAnchors, ...outer.anchors]);
  const pointers = [...anchors.values()].map(({ pointer }) => pointer);
  return { anchors, key: JSON.stringify(pointers.toSorted()) };
}

function dynamicTarget(
  target: SchemaLocation,
  reference: string,
  scope: DynamicScope,
): SchemaLocation {
  const name = reference.slice(reference.indexOf('#') + 1);
  const isDynamic = target.resource.dynamicAnchors.get(name) === target;
  return (isDynamic && scope.anchors.get(name)) || target;
}

/** A schema that comes back to itself without stepping into the value would never finish. */
function refuseLoops(nodes: Iterable<SchemaNode>): void {
  const finished = new Set<SchemaNode>();
  function visit(node: SchemaNode, depth: number): void {
    if (finished.has(node)) return;
    if (depth > MAX_NESTING) throw malformed(node.pointer, 'is part of a loop of references.');
    for (const next of inPlaceNodes(node)) visit(next, depth + 1);
    finished.add(node);
  }
  for (const node of nodes) if (node.isReferenced) visit(node, 0);
}

/**
 * Reads a schema of any draft into the graph that every check walks. A subschema that is reached
 * in several dynamic scopes gets a node for each, so that no reference is left to resolve later.
 * Throws an InputError that names the place when the schema is malformed.
 */
export function resolveSchema(schema: unknown, options: ResolveOptions = {}): SchemaNode {
  if (!isSchema(schema)) throw malformed('', 'must be an object, true or false.');
  if (nestsDeeperThan(schema, MAX_NESTING)) throw new InputError(TOO_DEEP);
  const { documents = {}, draft = 'unstated', formats = true, reading } = options;
  const references = new References(schema, documents, draft);
  const nodes = new Map<string, SchemaNode>();
  const disputed = new Set<SchemaNode>();
  let firstDisputed: string | undefined;
  const unread: [SchemaNode, SchemaLocation, DynamicScope][] = [];

  function nodeAt(place: SchemaLocation, outer: DynamicScope): SchemaNode {
    const scope = entering(place, outer);
    const key = scope.key + place.pointer;
    let node = nodes.get(key);
    if (node) return node;
    limitSubschemas(nodes.size);
    node = createNode(place.pointer, place.source);
    if (place.source === false) node.types = [];
    nodes.set(key, node);
    unread.push([node, place, scope]);
    return node;
  }

  const root = nodeAt(references.root, { anchors: new Map(), key: '' });
  for (const [node, place, scope] of unread) {
    const { source, resource } = place;
    if (!isObject(source)) continue;
    if (node !== root) refuseInnerRules(source, place.pointer);
    checkKeywords(source, place.pointer, hasBooleanBounds(resource.draft));
    readKeywords(node, source, {
      draft: resource.draft,
      formats,
      isLeftOut(keyword) {
        if (!isDisputed(keyword, source, resource.draft) || !isConstraint(keyword)) return false;
        disputed.add(node);
        firstDisputed ??= `${place.pointer}/${keyword}`;
        return reading === 'literal';
      },
      resolve: resolveSchema,
      nodeFor: (inner, pointer) => nodeAt(references.inside(place, inner, pointer), scope),
    });
    for (const keyword of REFERENCE_KEYWORDS) {
      const reference = source[keyword];
      if (typeof reference !== 'string') continue;
      const named = references.follow(place, keyword, reference);
      const target = keyword === '$ref' ? named : dynamicTarget(named, reference, scope);
      const referenced = nodeAt(target, scope);
      referenced.isReferenced = true;
      node.allOf = [referenced, ...(node.allOf ?? [])];
    }
  }
  refuseLoops(nodes.values());
  for (const node of [...nodes.values()].toReversed()) applyDiscriminator(node);
  if (firstDisputed === undefined || reading) return root;
  // A message must pass whichever validator the receiver has.
  const whole = isNegated(disputed, [...nodes.values()])
    ? {
        ...createNode('', schema),
        allOf: [root, resolveSchema(schema, { ...options, reading: 'literal' })],
      }
    : root;
  DISPUTED.set(whole, firstDisputed);
  return whole;
}
