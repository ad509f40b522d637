import type { Alias, Document, Node, Scalar } from 'yaml';
import { InputError, within } from '../input-error.ts';
import { isObject, type Json, MAX_NESTING, TOO_DEEP } from '../json.ts';
import { loadYaml } from '../on-demand.cjs';
import { atPlace } from './json-faults.ts';
import { readText } from './read-document.ts';
import { count } from '../text.ts';

const MAX_YAML_MIB = 16;
/** How many values and characters aliases may add to a document. */
const MAX_EXPANSION = 10_000_000;

const OPTIONS = {
  schema: 'core',
  resolveKnownTags: false,
  // A key is a name. Read as a number, `01` would become `1`, and `1.10` would become `1.1`.
  stringKeys: true,
  // The library compares each key with every other.
  uniqueKeys: false,
  prettyErrors: false,
};

const UNKNOWN_NAME = 'an unknown alias or tag (put a value that starts with * or ! in quotes)';

function invalid(reason: string, text: string, offset = 0): InputError {
  const lines = text.slice(0, offset).split('\n');
  const place = atPlace(lines.length - 1, lines.at(-1)?.length ?? 0);
  return new InputError(`is not valid YAML: ${reason} ${place}`);
}

/** The library's own conversion limits the number of aliases, and not what they add. */
function toJson(document: Document.Parsed, text: string): Json {
  const { isAlias, isMap, isSeq } = loadYaml();
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  let left = text.length + MAX_EXPANSION;

  function convert(node: Node | null, depth: number, isCopy: boolean): Json {
    if (isAlias(node)) {
      const target = targets.get(node) ?? anchors.get(node.source);
      if (!target) throw invalid(UNKNOWN_NAME, text, node.range?.[0]);
      targets.set(node, target);
      return convert(target, depth, true);
    }
    if (node?.anchor && !isCopy) anchors.set(node.anchor, node);
    if (--left < 0) {
      throw new InputError(
        `has aliases that add more than the limit of ${count(MAX_EXPANSION, 'character')}`,
      );
    }
    if (!isMap<Scalar, Node>(node) && !isSeq<Node>(node)) {
      const value = ((node as Scalar | null)?.value ?? null) as Json;
      if (typeof value === 'string') left -= value.length;
      return value;
    }
    if (depth === MAX_NESTING) throw new InputError(TOO_DEEP);
    const inner = (member: Node | null): Json => convert(member, depth + 1, isCopy);
    if (isSeq<Node>(node)) return node.items.map(inner);
    const members = new Map<string, Json>();
    const written = new Set<string>();
    for (const { key, value } of node.items) {
      const name = (inner(key) ?? '') as string;
      if (written.has(name)) throw invalid('duplicated mapping key', text, key.range?.[0]);
      written.add(name);
      if (name !== '<<' || key.type !== 'PLAIN') members.set(name, inner(value));
      else {
        for (const source of [inner(value)].flat()) {
          if (!isObject(source)) throw invalid('<< merges only mappings', text, key.range?.[0]);
          for (const entry of Object.entries(source))
            if (!members.has(entry[0])) members.set(...entry);
        }
      }
    }
    return Object.fromEntries(members);
  }

  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code.startsWith('TAG'));
  if (!fault) return convert(document.contents, 0, false);
  if (fault.code === 'RESOURCE_EXHAUSTION') throw new InputError(TOO_DEEP);
  // A message ends in the text at fault, which may be a password.
  const reason = fault.code.startsWith('TAG')
    ? UNKNOWN_NAME
    : fault.message.replace(/(: | \\).*/s, '');
  throw invalid(
    reason.replace(/^./, (first) => first.toLowerCase()),
    text,
    fault.pos[0],
  );
}

export function readYaml(file: string): Json {
  const text = readText(file, MAX_YAML_MIB).replaceAll(/\r\n?/g, '\n');
  return within(file, () => {
    const [document = null, ...others] = loadYaml()
      .parseAllDocuments(text, OPTIONS)
      .map((each) => toJson(each, text))
      .filter((each) => each !== null);
    if (others.length > 0) {
      throw new InputError(`holds ${others.length + 1} YAML documents. Keep one.`);
    }
    return document;
  });
}
