// Cuts a stream into JSON documents: on lines, indented, or one that is too large to hold.

import { isUtf8 } from 'node:buffer';
import { jsonOrText } from '../../support/json.ts';
import { NEWLINE } from '../../support/lines.ts';
import type { ByteWindow } from './byte-window.ts';
import { INSPECTED_START, parseInspected } from './console.ts';
import { OTLP_LISTS } from './otlp.ts';
import { setField } from './payloads.ts';

/** Up to this size a document is parsed in one go. */
const SMALL_BYTES = 2 ** 20;
/** For a part that makes sense only as a whole, such as a span or a transcript. */
const MAX_PART_MIB = 64;
/** Far more than a message may have, since OTLP spends four levels on each of its own. */
const MAX_DEPTH = 2048;
/** No list that is read in parts lies deeper. */
const MAX_LEVELS = 10;

const SPACE = 0x20;
const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('"\\,:{}[]');
const ITEM_OPENING = /^,\s*\{\s*"\w+"/;
const NOT_JSON = 'is not valid JSON';

/** Lists whose items may be handed on one by one. Only OTLP's items have such lists themselves. */
const OTLP_KEYS = new Set<string>(OTLP_LISTS.flat());
const LIST_KEYS = new Set([...OTLP_KEYS, 'data', 'observations', 'runs', 'traces']);

export type Piece = { line: number } & ({ document: unknown } | { reason: string });

/** Waiting costs more than a small piece does, so those that are at hand come together. Use them at once. */
type Pieces = AsyncGenerator<Iterable<Piece>>;

/** Makes a document of a part, by putting around it what stood around it. It is valid until the next. */
type Wrap = (part: unknown) => unknown;

/** The place of the next part is unknown. */
class LostTrack extends Error {}

function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (at < bytes.length && (bytes[at] as number) <= SPACE) at++;
  return at;
}

/** Follows strings and brackets to the end of a value. Whether that is JSON is for the parser to say. */
class Scanner {
  at: number;
  #depth = 0;
  #isInString = false;

  constructor(start = 0) {
    this.at = start;
  }

  /** Undefined if the value goes on beyond `end`. */
  scan(bytes: Buffer, end: number): 'whole' | 'broken' | undefined {
    let [at, depth, isInString] = [this.at, this.#depth, this.#isInString];
    let outcome: 'whole' | 'broken' | undefined;
    while (at < end && !outcome) {
      let byte = bytes[at++] as number;
      // Most bytes are the plain ones of a string.
      if (isInString) while (byte > 0x22 && byte !== 0x5c && at < end) byte = bytes[at++] as number;
      if (isInString) {
        if (byte === BACKSLASH) at++;
        else if (byte === NEWLINE) outcome = 'broken';
        else if (byte === QUOTE) {
          isInString = false;
          if (depth === 0) outcome = 'whole';
        }
      } else if (byte === QUOTE) isInString = true;
      else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        if (++depth > MAX_DEPTH) outcome = 'broken';
      } else if (depth === 0) {
        // A number or a word ends where something else begins.
        if (byte === COMMA || byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
          [outcome, at] = ['whole', at - 1];
        }
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0) {
        outcome = 'whole';
      }
    }
    [this.at, this.#depth, this.#isInString] = [at, depth, isInString];
    return outcome;
  }
}

export class JsonDocuments {
  readonly #window: ByteWindow;
  /** Whether the current document is known to be damaged, and so may end at any line. */
  #isDamaged = false;

  constructor(window: ByteWindow) {
    this.#window = window;
  }

  /** In a console, what is no document is something else that the program printed. */
  async *read(isConsole: boolean): Pieces {
    const window = this.#window;
    await window.fill(3);
    if (window.bytes.toString('utf8', 0, 3) === '\uFEFF') window.drop(3);
    for (let first; (first = await this.#peek()) !== undefined;) {
      const { line } = window;
      await window.fill(64);
      const start = window.bytes.toString('latin1', 0, 64);
      if (isConsole && INSPECTED_START.test(start)) {
        yield [await this.#inspected()];
      } else if (
        isConsole ? /^\{\s*"/.test(start) : first === OPEN_BRACE || first === OPEN_BRACKET
      ) {
        yield* this.#document(isConsole && !/^\{\s*"name"/.test(start));
        if (!isConsole) yield this.#linesAtHand();
      } else if (first === COMMA) {
        window.drop(1);
      } else {
        if (!isConsole) yield [{ line, reason: NOT_JSON }];
        await this.#skipTo('\n');
      }
    }
  }

  /** Most files have a document on each line, which spares the scan. */
  #takeLine(end: number): Piece | undefined {
    const { line, bytes } = this.#window;
    const document = bytes[end - 1] === OPEN_BRACE ? undefined : this.#parse(end);
    if (document === undefined) return undefined;
    this.#window.drop(end);
    return { line, document };
  }

  *#linesAtHand(): Generator<Piece> {
    const window = this.#window;
    while (this.#peekAtHand() === OPEN_BRACE) {
      const end = window.bytes.indexOf(NEWLINE);
      const piece = end < SMALL_BYTES && this.#takeLine(end);
      if (!piece) return;
      yield piece;
    }
  }

  async *#document(isForeign: boolean): Pieces {
    const window = this.#window;
    const { line } = window;
    const piece = this.#takeLine(await window.find('\n', SMALL_BYTES));
    if (piece) return yield [piece];
    this.#isDamaged = false;
    try {
      yield* this.#value((whole) => whole, 0, !isForeign);
    } catch (error) {
      if (!(error instanceof LostTrack)) throw error;
      if (!isForeign) yield [{ line, reason: error.message }];
      const isAtDocument =
        window.line > line && window.bytes[0] === OPEN_BRACE && this.#isAtLineStart;
      if (!isAtDocument) await this.#skipTo('\n{');
    }
  }

  async #inspected(): Promise<Piece> {
    const window = this.#window;
    const { line } = window;
    const end = await window.find('\n}', MAX_PART_MIB * 2 ** 20);
    const text = window.bytes.toString('utf8', 0, end + 2);
    window.drop(Math.max(end + 2, 1));
    if (end < 0) return { line, reason: 'breaks off before its end' };
    const document = parseInspected(text);
    return document === undefined && text.includes('\n  traceId: ')
      ? { line, reason: 'is not a span as the console exporter prints it' }
      : { line, document };
  }

  /** Whether `#peek` has just passed a line break and nothing else. */
  #isAtLineStart = false;

  /** Drops white space, and gives the next byte if it has been read. */
  #peekAtHand(): number | undefined {
    const { bytes } = this.#window;
    const at = skipSpace(bytes, 0);
    if (at > 0) this.#isAtLineStart = bytes[at - 1] === NEWLINE;
    this.#window.drop(at);
    return bytes[at];
  }

  async #peek(): Promise<number | undefined> {
    let next;
    while ((next = this.#peekAtHand()) === undefined && (await this.#window.readMore()));
    return next;
  }

  #drop(length: number): void {
    this.#window.drop(length);
    this.#isAtLineStart = false;
  }

  async #skipTo(text: string): Promise<void> {
    const window = this.#window;
    for (;;) {
      const at = await window.find(text, SMALL_BYTES);
      if (at >= 0) return window.drop(at + 1);
      if (window.bytes.length < SMALL_BYTES) return window.drop(window.bytes.length);
      window.drop(SMALL_BYTES - text.length);
    }
  }

  /** The length of the next value. */
  async #measure(limit: number): Promise<number | 'broken' | 'large'> {
    const window = this.#window;
    const scanner = new Scanner();
    do {
      const outcome = scanner.scan(window.bytes, Math.min(window.bytes.length, limit));
      if (outcome) return outcome === 'whole' && scanner.at > 0 ? scanner.at : 'broken';
      if (scanner.at >= limit) return 'large';
    } while (await window.readMore());
    return 'broken';
  }

  #parse(end: number, start = 0): unknown {
    const bytes = this.#window.bytes.subarray(start, Math.max(end, 0));
    if (!isUtf8(bytes)) return undefined;
    const text = bytes.toString();
    const value = jsonOrText(text);
    return value === text ? undefined : value;
  }

  /** The next value as a whole, or undefined if it has an end and is no JSON. */
  async #part(): Promise<unknown> {
    const length = await this.#measure(MAX_PART_MIB * 2 ** 20);
    if (length === 'broken') throw new LostTrack(NOT_JSON);
    if (length === 'large')
      throw new LostTrack(`has a part larger than the limit of ${MAX_PART_MIB} MiB`);
    const value = this.#parse(length);
    this.#drop(length);
    return value;
  }

  /** A list or object that is large or damaged is read in parts, if it `canSplit`. */
  async *#value(wrap: Wrap, level: number, canSplit: boolean): Pieces {
    const { line, bytes } = this.#window;
    const first = bytes[0];
    if (!canSplit || level > MAX_LEVELS || (first !== OPEN_BRACE && first !== OPEN_BRACKET)) {
      const part = await this.#part();
      return yield [
        part === undefined ? { line, reason: NOT_JSON } : { line, document: wrap(part) },
      ];
    }
    const length = await this.#measure(SMALL_BYTES);
    const value = typeof length === 'number' ? this.#parse(length) : undefined;
    if (typeof length === 'number' && value !== undefined) {
      this.#drop(length);
      return yield [{ line, document: wrap(value) }];
    }
    if (level === 0) this.#isDamaged = length === 'broken' && first === OPEN_BRACE;
    yield* first === OPEN_BRACE ? this.#object(wrap, level) : this.#list(wrap, level, true);
  }

  /** Steps to the next item of a list or object, and gives false at its end. */
  async #hasNext(close: number | undefined, isFirst: boolean): Promise<boolean> {
    if (isFirst) this.#drop(1);
    const next = await this.#peek();
    if (next === close) {
      this.#drop(1);
      return false;
    }
    if (!isFirst && next !== COMMA) throw new LostTrack(NOT_JSON);
    if (!isFirst) this.#drop(1);
    await this.#expectValue();
    return true;
  }

  async #expectValue(): Promise<void> {
    const next = await this.#peek();
    const isNextDocument = this.#isDamaged && this.#isAtLineStart && next === OPEN_BRACE;
    if (next === undefined || isNextDocument) throw new LostTrack(NOT_JSON);
  }

  async *#list(wrap: Wrap, level: number, canSplit: boolean): Pieces {
    const wrapItem: Wrap = (item) => wrap([item]);
    for (let isFirst = true; await this.#hasNext(CLOSE_BRACKET, isFirst); isFirst = false) {
      yield* this.#value(wrapItem, level + 1, canSplit);
      if (!this.#isDamaged) yield this.#itemsAtHand(wrapItem);
    }
  }

  /** The next items of a list, as long as they are small and sound objects. It stops before a comma. */
  *#itemsAtHand(wrap: Wrap): Generator<Piece> {
    const window = this.#window;
    // Items mostly open alike, and searching for that is far quicker than the scan. If what stands
    // before the next such opening is JSON, it is the item.
    let opening = ITEM_OPENING.exec(window.bytes.toString('latin1', 0, 64))?.[0];
    while (window.bytes[0] === COMMA) {
      const bytes = window.bytes.subarray(0, SMALL_BYTES);
      const start = skipSpace(bytes, 1);
      if (bytes[start] !== OPEN_BRACE) return;
      let end = opening ? bytes.indexOf(opening, start, 'latin1') : -1;
      let item = end < 0 ? undefined : this.#parse(end, start);
      if (item === undefined) {
        opening = undefined;
        const scanner = new Scanner(start);
        if (scanner.scan(bytes, bytes.length) !== 'whole') return;
        item = this.#parse((end = scanner.at), start);
      }
      if (item === undefined) return;
      window.drop(start);
      const { line } = window;
      this.#drop(end - start);
      yield { line, document: wrap(item) };
    }
  }

  /** Each part of a long list comes with the members that stand before that list. */
  async *#object(wrap: Wrap, level: number): Pieces {
    const { line } = this.#window;
    const members = {};
    let wasSplit = false;
    for (let isFirst = true; await this.#hasNext(CLOSE_BRACE, isFirst); isFirst = false) {
      const key = this.#window.bytes[0] === QUOTE ? await this.#part() : undefined;
      if (typeof key !== 'string' || (await this.#peek()) !== COLON) throw new LostTrack(NOT_JSON);
      this.#drop(1);
      await this.#expectValue();
      let around: Record<string, unknown> | undefined;
      const wrapMember: Wrap = (member) => {
        setField((around ??= { ...members }), key, member);
        return wrap(around);
      };
      // A trace of Jaeger names its services after its spans.
      if (LIST_KEYS.has(key) && !('traceID' in members) && this.#window.bytes[0] === OPEN_BRACKET) {
        yield* this.#list(wrapMember, level + 1, OTLP_KEYS.has(key) && key !== 'spans');
        wasSplit = true;
      } else if (level === 0 && (await this.#holdsRequest())) {
        yield* this.#object(wrapMember, level + 1);
        wasSplit = true;
      } else {
        const member = await this.#part();
        if (member === undefined) throw new LostTrack(NOT_JSON);
        setField(members, key, member);
      }
    }
    if (!wasSplit) yield [{ line, document: wrap(members) }];
  }

  /** As `trace` does in Tempo's answers. */
  async #holdsRequest(): Promise<boolean> {
    await this.#window.fill(64);
    const key = /^\{\s*"(\w+)"/.exec(this.#window.bytes.toString('latin1', 0, 64))?.[1];
    return OTLP_KEYS.has(key ?? '');
  }
}
