import { isObject } from '../support/json.ts';
import { conjuncts, createNode, listedValues, possibleTypes } from './nodes.ts';
import type { SchemaNode } from './types.ts';
import { unionTag } from './union-tag.ts';

const lastName = (reference: string): string => reference.replace(/^.*\//, '');

/** The tags that choose a branch which does not list its own: those of the mapping, or else its name. */
function tagsOf(branch: SchemaNode, key: string, mapping: unknown): string[] | undefined {
  const reference = isObject(branch.source) && branch.source.$ref;
  const tellsItself = conjuncts(branch).some(({ properties, oneOf, anyOf }) => {
    const field = properties?.get(key);
    return oneOf ?? anyOf ?? (field && listedValues(field)?.length === 1);
  });
  if (typeof reference !== 'string' || tellsItself) return undefined;
  const mapped = Object.entries(isObject(mapping) ? mapping : {})
    .filter(([, target]) => target === reference || target === lastName(reference))
    .map(([tag]) => tag);
  if (mapped.length === 0) return [lastName(reference)];
  // Pydantic writes tags that are numbers or booleans as text here.
  const listed = conjuncts(branch).flatMap(({ properties }) => properties?.get(key) ?? []);
  return listed.some((field) => listedValues(field)?.some((tag) => typeof tag !== 'string'))
    ? undefined
    : mapped;
}

/**
 * OpenAPI's `discriminator`, which Pydantic writes too: a message must hold the tag, and the tag
 * chooses the branch. Call it once the node's references are followed.
 */
export function applyDiscriminator(node: SchemaNode): void {
  const discriminator = isObject(node.source) && node.source.discriminator;
  const keyword = node.oneOf ? 'oneOf' : 'anyOf';
  const branches = node[keyword];
  if (!branches || !isObject(discriminator)) return;
  const { propertyName: key, mapping, defaultMapping } = discriminator;
  // With a default, OpenAPI 3.2 lets a message lack the tag or have any other.
  if (typeof key !== 'string' || defaultMapping !== undefined) return;
  node.required = [...new Set([...(node.required ?? []), key])];
  const chosen = branches.map((branch) => {
    const values = tagsOf(branch, key, mapping);
    if (!values) return branch;
    const tag = { ...createNode(`${node.pointer}/discriminator`, { enum: values }), values };
    const tagged = { ...createNode(tag.pointer, {}), properties: new Map([[key, tag]]) };
    return { ...createNode(tag.pointer, branch.source), allOf: [branch, tagged] };
  });
  node[keyword] = chosen;
  // Where the tag tells all branches apart, its absence is one fault, and no ambiguity besides.
  const tag = unionTag(chosen);
  const isApart =
    tag?.key === key &&
    tag.untagged.length === 0 &&
    [...tag.tagged.values()].every(({ length }) => length === 1) &&
    chosen.every((branch) => possibleTypes(branch).join() === 'object');
  if (isApart && !(node.anyOf && node.oneOf)) [node.anyOf, node.oneOf] = [chosen, undefined];
}
