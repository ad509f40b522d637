import { getHeapStatistics } from 'node:v8';
import {
  Composer,
  type CST,
  type Document,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from 'yaml';
import { count } from '../finding/format.ts';
import { InputError, messageOf, within } from '../finding/input-error.ts';
import { type Json, MAX_NESTING, TOO_DEEP } from '../finding/json.ts';
import { repeatedKey } from './json-faults.ts';
import { readText } from './read-document.ts';

/** The parser needs about a hundred times a document's size in memory. */
const MAX_YAML_MIB = 16;
const LEXEMES_BETWEEN_LOOKS = 50_000;
const MAX_ALIASES = 10_000;
/** How many values and characters aliases may add to a document. */
const MAX_EXPANSION = 10_000_000;

function placeOf(offset: number, lines: LineCounter): string {
  const { line, col } = lines.linePos(offset);
  return `at line ${line}, column ${col}`;
}

/** The document and its value are built beside the tokens, so these may take only half the heap. */
function requireMemory(): void {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used < limit / 2) return;
  throw new InputError(
    `is too large to read as YAML within Node's memory limit of ${Math.round(limit / 2 ** 20)} MiB. Give it as JSON, or raise --max-old-space-size.`,
  );
}

/** Feeds the parser piece by piece, to stop it before deep nesting has filled the memory. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++lexemes % LEXEMES_BETWEEN_LOOKS === 0) requireMemory();
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar that is being read.
    if (parser.stack.length > MAX_NESTING + 2) {
      throw new InputError(`${TOO_DEEP} ${placeOf(parser.offset, lines)}`);
    }
  }
  yield* parser.end();
}

/** Aliases share their value, so what is small here can be vast for whoever walks it. */
function refuseExpansion(root: Json, textLength: number): Json {
  let left = textLength + MAX_EXPANSION;
  function walk(value: Json, depth: number): void {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) {
      throw new InputError(
        `has aliases that add more than the limit of ${count(MAX_EXPANSION, 'character')}`,
      );
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth === MAX_NESTING) throw new InputError(TOO_DEEP);
    for (const member of Object.values(value)) walk(member, depth + 1);
  }
  walk(root, 0);
  return root;
}

/** The parser's own check takes time that grows with the square of a map's size. */
function refuseRepeatedKeys(document: Document.Parsed, lines: LineCounter): void {
  visit(document, {
    Map(_, { items }) {
      const names = new Set<string>();
      for (const { key } of items) {
        if (!isScalar(key) || key.source === '<<') continue;
        const name = String(key.value);
        if (names.has(name)) throw repeatedKey(name, placeOf(key.range?.[0] ?? 0, lines));
        names.add(name);
      }
    },
  });
}

function valueOf(document: Document.Parsed): Json {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES }) as Json;
  } catch (error) {
    const reason = messageOf(error).startsWith('Excessive alias count')
      ? `repeats an anchor more often than the limit of ${count(MAX_ALIASES, 'time')}`
      : `is not valid YAML: ${messageOf(error)}`;
    throw new InputError(reason, { cause: error });
  }
}

const isBlank = ({ contents }: Document.Parsed): boolean =>
  contents === null || (isScalar(contents) && contents.value === null);

function parseYaml(text: string): Json {
  const lines = new LineCounter();
  const composer = new Composer({
    merge: true,
    schema: 'core',
    uniqueKeys: false,
    logLevel: 'error',
  });
  let found: Document.Parsed | undefined;
  for (const document of composer.compose(tokensOf(text, lines), true, text.length)) {
    const [error] = document.errors;
    if (error) {
      throw new InputError(`is not valid YAML: ${error.message} ${placeOf(error.pos[0], lines)}`);
    }
    if (isBlank(document)) continue;
    if (found) {
      throw new InputError(
        `has a second YAML document ${placeOf(document.range[0], lines)}. Keep one.`,
      );
    }
    refuseRepeatedKeys(document, lines);
    found = document;
  }
  return found ? refuseExpansion(valueOf(found), text.length) : null;
}

export function readYaml(file: string): Json {
  // YAML takes a lone CR for a line end, and the parser does not.
  const text = readText(file, MAX_YAML_MIB).replace(/\r\n?/g, '\n');
  return within(file, () => parseYaml(text));
}
