import type { Route } from '../../finding/finding.ts';
import { Outline } from '../../schema/diagnosis/outline.ts';
import { MAX_NAME_LENGTH } from '../../traffic/read/parse-line.ts';
import { NEWLINE } from '../../traffic/read/read-chunks.ts';
import { Literal, LiteralTable, standsAt } from './literal-table.ts';
import {
  byteAt,
  bytes,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  parseSpan,
  QUOTE,
  REFUSED,
  skipSpace,
} from './memory.ts';
import { Outliner } from './outlines.ts';
import type { Plan } from './plan.ts';
import { skipKey, skipString, skipValue } from './syntax.ts';
import { timeAt } from './times.ts';
import { scanBody } from './values.ts';

/** Past this many, what has been learnt of envelopes is forgotten. */
const MAX_STRETCHES = 20_000;
const NAMING_KEYS = new Set(['from', 'to', 'type', 'side']);
const NOWHERE = -1;

type Names = Partial<Route> & { side: string };

/** What a line has named so far. Following its members finds its route with no string made. */
interface Naming<Stream> {
  names: Names;
  /** Once the route is complete. */
  stream: Stream | undefined;
  stretches: LiteralTable<Stretch<Stream>>;
}

/** The text up to the next value that varies, or to the closing brace. It includes the names. */
interface Stretch<Stream> {
  leadsTo: 'time' | 'body' | 'redacted' | 'other' | 'end';
  naming: Naming<Stream>;
}

function readStretch(
  start: number,
  isFirst: boolean,
): { leadsTo: Stretch<never>['leadsTo']; names: Partial<Names>; end: number } | undefined {
  const names: Record<string, string> = {};
  for (let at = start; ;) {
    const mark = skipSpace(at);
    const isOpening = isFirst && at === start;
    if (!isOpening && byteAt(mark) === CLOSE_BRACE) return { leadsTo: 'end', names, end: mark + 1 };
    if (byteAt(mark) !== (isOpening ? OPEN_BRACE : COMMA)) return undefined;
    const end = skipKey(skipSpace(mark + 1));
    if (end === REFUSED) return undefined;
    const key = parseSpan(mark + 1, end - 1) as string;
    if (key === 'time' || key === 'body' || key === 'redacted') return { leadsTo: key, names, end };
    if (!NAMING_KEYS.has(key)) return { leadsTo: 'other', names, end };
    at = skipValue(skipSpace(end), 0);
    if (at === REFUSED) return undefined;
    // Python writes null for a side that it does not have.
    const name = parseSpan(end, at) ?? '';
    if (typeof name !== 'string' || name.length > MAX_NAME_LENGTH) return undefined;
    names[key] = name;
  }
}

/** Reads the envelope of one line after another, in any order of keys, and scans its body. */
export class LineScanner<Stream extends { plan: Plan | undefined }> {
  // What the last line that was not refused holds.
  stream: Stream | undefined = undefined;
  isAccepted = false;
  isRedacted = false;
  /** Of a body that is not accepted: its outline, or itself. Undefined if neither was made. */
  #refused: unknown = undefined;
  #bodyStart = NOWHERE;
  #bodyEnd = NOWHERE;
  #timeStart = NOWHERE;
  #timeEnd = NOWHERE;

  readonly #open: (route: Route, side: string) => Stream;
  readonly #outliner = new Outliner();
  #opening = this.#newOpening();
  #learnt = 0;

  constructor(open: (route: Route, side: string) => Stream) {
    this.#open = open;
  }

  /** Drops the streams that it holds. */
  forget(): void {
    this.#opening = this.#newOpening();
    this.#learnt = 0;
  }

  body(): unknown {
    const isParsed = !this.isAccepted && this.#refused !== undefined && !this.outline();
    return isParsed ? this.#refused : parseSpan(this.#bodyStart, this.#bodyEnd);
  }

  /** Most bodies that are not accepted have one. */
  outline(): Outline | undefined {
    return !this.isAccepted && this.#refused instanceof Outline ? this.#refused : undefined;
  }

  time(): number | undefined {
    return this.#timeStart === NOWHERE ? undefined : timeAt(this.#timeStart, this.#timeEnd);
  }

  /** Gives the start of the next line, or REFUSED for a line that has to be parsed as a whole. */
  scan(start: number): number {
    let at = start;
    let previous = this.#opening;
    let scannedBy: Plan | undefined;
    this.#bodyStart = this.#timeStart = NOWHERE;
    this.isRedacted = false;
    for (;;) {
      const likely = previous.likelyNext;
      const stretch = standsAt(likely, at)
        ? likely
        : this.#stretchAfter(previous, at, at === start);
      if (stretch === undefined) return REFUSED;
      previous = stretch;
      at = skipSpace(at + stretch.length);
      const { leadsTo, naming } = stretch.value;
      if (leadsTo === 'end') break;
      if (leadsTo === 'body') {
        scannedBy = naming.stream?.plan;
        at = this.#scanBody(scannedBy, at);
      } else at = this.#skipMember(leadsTo, at);
      if (at === REFUSED) return REFUSED;
    }

    const { stream } = previous.value.naming;
    if (stream === undefined || byteAt(at) !== NEWLINE || this.#bodyStart === NOWHERE) {
      return REFUSED;
    }
    // The body came before its route was known.
    if (scannedBy !== stream.plan) this.#scanBody(stream.plan, this.#bodyStart);
    this.stream = stream;
    return this.isRedacted && !this.isAccepted ? REFUSED : at + 1;
  }

  #scanBody(plan: Plan | undefined, start: number): number {
    const end = plan === undefined ? REFUSED : scanBody(plan, start);
    this.isAccepted = end !== REFUSED;
    this.#bodyStart = start;
    return (this.#bodyEnd = end === REFUSED ? this.#readRefused(plan, start) : end);
  }

  #readRefused(plan: Plan | undefined, start: number): number {
    const refused = plan && this.#outliner.read(plan, start);
    const end = plan ? this.#outliner.end : REFUSED;
    this.#refused = end === REFUSED ? undefined : refused;
    return end === REFUSED ? skipValue(start, 0) : end;
  }

  #skipMember(role: Stretch<Stream>['leadsTo'], start: number): number {
    const end = byteAt(start) === QUOTE ? skipString(start) : skipValue(start, 0);
    if (role === 'time') {
      this.#timeStart = start;
      this.#timeEnd = end;
    } else if (role === 'redacted') {
      const first = byteAt(start) === OPEN_BRACKET ? byteAt(skipSpace(start + 1)) : CLOSE_BRACKET;
      this.isRedacted = first === QUOTE;
      if (first !== QUOTE && first !== CLOSE_BRACKET) return REFUSED;
    }
    return end;
  }

  #naming(names: Names): Naming<Stream> {
    const { from, to, type, side } = names;
    const stream = from && to && type ? this.#open({ from, to, type }, side) : undefined;
    return { names, stream, stretches: new LiteralTable() };
  }

  #newOpening(): Literal<Stretch<Stream>> {
    return new Literal({ leadsTo: 'other', naming: this.#naming({ side: '' }) });
  }

  #stretchAfter(
    previous: Literal<Stretch<Stream>>,
    start: number,
    isFirst: boolean,
  ): Literal<Stretch<Stream>> | undefined {
    const { naming } = previous.value;
    const stretch = naming.stretches.find(start) ?? this.#learn(naming, start, isFirst);
    if (stretch !== undefined) previous.likelyNext = stretch;
    return stretch;
  }

  #learn(
    before: Naming<Stream>,
    start: number,
    isFirst: boolean,
  ): Literal<Stretch<Stream>> | undefined {
    const read = readStretch(start, isFirst);
    if (!read) return undefined;
    const { leadsTo, names, end } = read;
    // What may stand at the start of a line may stand nowhere else.
    const isSame = !isFirst && Object.keys(names).length === 0;
    const naming = isSame ? before : this.#naming({ ...before.names, ...names });
    if (++this.#learnt > MAX_STRETCHES) {
      this.forget();
      return undefined;
    }
    return before.stretches.add(bytes.subarray(start, end), { leadsTo, naming });
  }
}
