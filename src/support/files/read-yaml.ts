import type { CST, Document, Node, Scalar } from 'yaml';
import { InputError, within } from '../input-error.ts';
import { isObject, type Json, MAX_NESTING, TOO_DEEP } from '../json.ts';
import { loadYaml } from '../on-demand.cjs';
import { placeIn } from './json-faults.ts';
import { HEAP_SHARES, refuseBeyondHeap } from './memory.ts';
import { readText } from './read-document.ts';
import { count } from '../text.ts';
import { needsNote, note } from '../numerals.ts';

const MAX_YAML_MIB = 16;
/** How many values and characters aliases may add to a document. */
const MAX_EXPANSION = 10_000_000;

/** About how much of the heap the library takes for a token, and for a character that it unquotes. */
const TOKEN_BYTES = 300;
const QUOTED_CHARACTER_BYTES = 40;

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

const invalid = (reason: string, text: string, offset = 0): InputError =>
  new InputError(`is not valid YAML: ${reason} ${placeIn(text, offset)}`);

/** The library's own conversion limits the number of aliases, and not what they add. */
function toJson(document: Document.Parsed, text: string): Json {
  const { isAlias, isMap, isSeq } = loadYaml();
  // An alias shares its anchor's value, and is charged what that value cost.
  const anchors = new Map<string, { value: Json; cost: number; levels: number } | 'open'>();
  let [left, deepest] = [text.length + MAX_EXPANSION, 0];

  function convert(node: Node | null, depth: number): Json {
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw invalid(UNKNOWN_NAME, text, node.range?.[0]);
      if (target === 'open' || depth + target.levels > MAX_NESTING) throw new InputError(TOO_DEEP);
      deepest = Math.max(deepest, depth + target.levels);
      if ((left -= target.cost) >= 0) return target.value;
      throw new InputError(
        `has aliases that add more than the limit of ${count(MAX_EXPANSION, 'character')}`,
      );
    }
    if (!node?.anchor) return build(node, depth);
    anchors.set(node.anchor, 'open');
    const [leftBefore, deepestBefore] = [left, deepest];
    deepest = depth;
    const value = build(node, depth);
    anchors.set(node.anchor, { value, cost: leftBefore - left, levels: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function build(node: Node | null, depth: number): Json {
    left--;
    if (!isMap<Scalar, Node>(node) && !isSeq<Node>(node)) {
      const value = ((node as Scalar | null)?.value ?? null) as Json;
      if (typeof value === 'string') left -= value.length;
      return value;
    }
    if (depth === MAX_NESTING) throw new InputError(TOO_DEEP);
    deepest = Math.max(deepest, depth + 1);
    const inner = (member: Node | null): Json => convert(member, depth + 1);
    if (isSeq<Node>(node)) return withNumerals(node.items.map(inner), node.items.entries());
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
    const entries = node.items.map(({ key, value }) => [String(key?.value), value] as const);
    return withNumerals(Object.fromEntries(members), entries);
  }

  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code.startsWith('TAG'));
  if (!fault) return convert(document.contents, 0);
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

/** Notes how the members that are numbers were written, where JSON could write them so. */
function withNumerals<Holder extends object>(
  holder: Holder,
  members: Iterable<readonly [string | number, Node | null]>,
): Holder {
  for (const [step, member] of members) {
    const { value, source = '' } = (member ?? {}) as Partial<Scalar>;
    const isNumeral = typeof value === 'number' && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(source);
    if (isNumeral && needsNote(source)) note(holder, step, source);
  }
  return holder;
}

/** The library would build all of a deep document before it refuses it, so this stops it early. */
function* tokensOf(text: string): Generator<CST.Token> {
  const { Lexer, Parser } = loadYaml();
  const parser = new Parser();
  let bytes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const isRebuilt = lexeme.startsWith('"') || lexeme.includes('\n');
    bytes += TOKEN_BYTES + lexeme.length * (isRebuilt ? QUOTED_CHARACTER_BYTES : 2);
    refuseBeyondHeap(bytes, HEAP_SHARES.message);
    yield* parser.next(lexeme);
    // Beside the open collections, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_NESTING + 2) {
      throw new InputError(`${TOO_DEEP} ${placeIn(text, parser.offset)}`);
    }
  }
  yield* parser.end();
}

export function readYaml(file: string): Json {
  const text = readText(file, MAX_YAML_MIB).replaceAll(/\r\n?/g, '\n');
  return within(file, () => {
    const composer = new (loadYaml().Composer)(OPTIONS);
    const [document = null, ...others] = [...composer.compose(tokensOf(text))]
      .map((each) => toJson(each, text))
      .filter((each) => each !== null);
    if (others.length > 0) {
      throw new InputError(`holds ${others.length + 1} YAML documents. Keep one.`);
    }
    return document;
  });
}
