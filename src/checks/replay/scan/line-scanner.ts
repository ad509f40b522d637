import { NEWLINE } from '../../../support/lines.ts';
import type { Outline } from '../../../schema/diagnosis/outline.ts';
import { redactedPlaces } from '../../../traffic/sources/parse-line.ts';
import {
  type Condition,
  type Envelope,
  type Reading,
  readStretch,
  type AfterStretch,
} from './envelope.ts';
import { Literal, LiteralTable, standsAt } from './literal-table.ts';
import { byteAt, bytes, OPEN_BRACKET, parseSpan, QUOTE, REFUSED, skipSpace } from './memory.ts';
import { Outliner } from './outlines.ts';
import type { ScanPlan } from './plan.ts';
import { skipString, skipValue } from './syntax.ts';
import { timeAt } from './times.ts';
import { scanBody } from './values.ts';
import type { Route } from '../../../model/route.ts';

const MAX_STRETCHES = 20_000;
const MAX_KNOWN_LISTS = 2000;
const NOWHERE = -1;
const NO_PLACES: readonly string[] = [];

/** A point in a line. Following the stretches from one to the next finds a route with no string made. */
interface Point<Open> {
  reading: Reading;
  /** Once the route is complete. */
  open: Open | undefined;
  stretches: LiteralTable<Stretch<Open>>;
}

/** The text up to the next value that varies, or to the closing brace. It includes the names. */
interface Stretch<Open> {
  sequel: AfterStretch;
  point: Point<Open>;
}

export interface Scannable {
  plan: ScanPlan;
  takesDefinitions: boolean;
}

/** Reads the envelope of one line after another, in any order of keys, and scans its body. */
export class LineScanner<Open extends Scannable> {
  /** How many more stretches it will learn. Without room it refuses a line that has a new one. */
  room = MAX_STRETCHES;

  // What the last line that was not refused holds.
  /** Undefined for a log entry that is no message. */
  open: Open | undefined = undefined;
  isAccepted = false;
  isRedacted = false;
  /** Lines that list the same places mostly share one list. */
  masked: readonly string[] | undefined = undefined;
  bodyStart = NOWHERE;
  bodyEnd = NOWHERE;
  callStart = NOWHERE;
  callEnd = NOWHERE;
  conversationStart = NOWHERE;
  conversationEnd = NOWHERE;
  hasIds = false;
  /** Some line so far has said that its recorder samples. */
  hasSampledLine = false;
  #outline: Outline | undefined = undefined;
  #timeStart = NOWHERE;
  #timeEnd = NOWHERE;
  #redacted = NO_PLACES;
  #definitionStart = NOWHERE;
  #definitionEnd = NOWHERE;
  #unmetConditions = 0;

  readonly #envelope: Envelope;
  readonly #openRoute: (route: Route, side: string) => Open;
  readonly #withDefinition: (open: Open, definition: string) => Open | undefined;
  readonly #outliner = new Outliner();
  #knownPlaces = new LiteralTable<readonly string[]>();
  #opening: Literal<Stretch<Open>> | undefined;

  /** `withDefinition` gives nothing for a tool's definition that is new to it. */
  constructor(
    envelope: Envelope,
    open: (route: Route, side: string) => Open,
    withDefinition: (open: Open, definition: string) => Open | undefined,
  ) {
    this.#withDefinition = withDefinition;
    this.#envelope = envelope;
    this.#openRoute = open;
  }

  /** Drops the routes that it holds. */
  forget(): void {
    this.#opening = undefined;
    this.room = MAX_STRETCHES;
  }

  body(): unknown {
    return parseSpan(this.bodyStart, this.bodyEnd);
  }

  /** Most bodies that are not accepted have one. */
  outline(): Outline | undefined {
    return this.isAccepted ? undefined : this.#outline;
  }

  time(): number | undefined {
    return this.#timeStart === NOWHERE ? undefined : timeAt(this.#timeStart, this.#timeEnd);
  }

  /** Lines that list the same places mostly share one list. */
  redacted(): readonly string[] {
    return this.isRedacted ? this.#redacted : NO_PLACES;
  }

  /** Gives the start of the next line, or REFUSED for a line that has to be parsed as a whole. */
  scan(start: number): number {
    let at = start;
    let previous = this.#opening ?? this.#newOpening();
    let scannedBy: ScanPlan | undefined;
    this.bodyStart = this.#timeStart = this.#definitionStart = NOWHERE;
    this.callStart = this.conversationStart = NOWHERE;
    this.isRedacted = this.hasIds = false;
    this.masked = undefined;
    this.#unmetConditions = this.#envelope.conditions;
    for (;;) {
      const likely = previous.likelyNext;
      const stretch = standsAt(likely, at) ? likely : this.#stretchAfter(previous, at);
      if (stretch === undefined) return REFUSED;
      previous = stretch;
      at = skipSpace(at + stretch.length);
      const { sequel, point } = stretch.value;
      if (sequel === 'end') break;
      if (sequel === 'body') {
        scannedBy = point.open?.plan;
        at = this.#scanBody(scannedBy, at);
      } else at = this.#skipMember(sequel, at);
      if (at === REFUSED) return REFUSED;
    }
    if (byteAt(at) !== NEWLINE) return REFUSED;

    const isMessage = this.#unmetConditions === 0;
    let open = isMessage ? previous.value.point.open : undefined;
    if (this.#definitionStart !== NOWHERE && open?.takesDefinitions) {
      const definition = bytes.toString('utf8', this.#definitionStart, this.#definitionEnd);
      open = this.#withDefinition(open, definition);
    }
    this.open = open;
    if (!isMessage) return at + 1;
    if (open === undefined || this.bodyStart === NOWHERE) return REFUSED;
    // The body came before its route was known.
    if (scannedBy !== open.plan) this.#scanBody(open.plan, this.bodyStart);
    return at + 1;
  }

  #scanBody(plan: ScanPlan | undefined, start: number): number {
    if (plan?.repeatsOutline && (this.#outline = this.#outliner.recognise(plan, start))) {
      this.isAccepted = false;
      this.bodyStart = start;
      return (this.bodyEnd = this.#outliner.end);
    }
    const end = plan === undefined ? REFUSED : scanBody(plan, start);
    this.isAccepted = end !== REFUSED;
    this.bodyStart = start;
    return (this.bodyEnd = end === REFUSED ? this.#readRefused(plan, start) : end);
  }

  #readRefused(plan: ScanPlan | undefined, start: number): number {
    this.#outline = plan && this.#outliner.read(plan, start);
    return this.#outline ? this.#outliner.end : skipValue(start, 0);
  }

  #skipMember(sequel: AfterStretch, start: number): number {
    if (sequel === 'redacted' || sequel === 'masked') return this.#readPlaces(sequel, start);
    const end = byteAt(start) === QUOTE ? skipString(start) : skipValue(start, 0);
    if (sequel === 'time') {
      this.#timeStart = start;
      this.#timeEnd = end;
    } else if (sequel === 'callId') {
      this.callStart = start;
      this.callEnd = end;
      this.hasIds = true;
    } else if (sequel === 'conversationId') {
      this.conversationStart = start;
      this.conversationEnd = end;
      this.hasIds = true;
    } else if (sequel === 'sampled') {
      this.hasSampledLine ||= end !== REFUSED && parseSpan(start, end) === true;
    } else if (sequel === 'definition') {
      this.#definitionStart = start;
      this.#definitionEnd = end;
    } else if (typeof sequel === 'object' && end !== REFUSED) this.#test(sequel, start, end);
    return end;
  }

  #readPlaces(sequel: 'redacted' | 'masked', start: number): number {
    const known = this.#knownPlaces.find(start);
    const end = known ? start + known.length : skipValue(start, 0);
    if (end === REFUSED) return REFUSED;
    const places = known?.value ?? this.#learnPlaces(start, end);
    if (sequel === 'masked') this.masked = places;
    else {
      // A body that is redacted as a whole is counted apart, by the parser's path.
      for (let index = 0; index < places.length; index++) if (!places[index]) return REFUSED;
      this.#redacted = places;
      this.isRedacted = places.length > 0;
    }
    return end;
  }

  #learnPlaces(start: number, end: number): readonly string[] {
    const places = redactedPlaces(parseSpan(start, end));
    if (this.#knownPlaces.literals.length === MAX_KNOWN_LISTS)
      this.#knownPlaces = new LiteralTable();
    if (byteAt(start) === OPEN_BRACKET) this.#knownPlaces.add(bytes.subarray(start, end), places);
    return places;
  }

  #test({ bit, wanted }: Condition, start: number, end: number): void {
    const isSpeltAlike = end - start === wanted.length && standsAt(wanted, start);
    if (isSpeltAlike || parseSpan(start, end) === wanted.value) this.#unmetConditions &= ~bit;
    else this.#unmetConditions |= bit;
  }

  #pointOf(reading: Reading): Point<Open> {
    const { from, to, type, side } = reading.names;
    const open = from && to && type ? this.#openRoute({ from, to, type }, side) : undefined;
    return { reading, open, stretches: new LiteralTable() };
  }

  #newOpening(): Literal<Stretch<Open>> {
    const point = this.#pointOf(this.#envelope.start);
    return (this.#opening = new Literal<Stretch<Open>>({ sequel: 'other', point }));
  }

  #stretchAfter(
    previous: Literal<Stretch<Open>>,
    start: number,
  ): Literal<Stretch<Open>> | undefined {
    const { point } = previous.value;
    const stretch = point.stretches.find(start) ?? this.#learn(point, start);
    if (stretch !== undefined) previous.likelyNext = stretch;
    return stretch;
  }

  #learn(before: Point<Open>, start: number): Literal<Stretch<Open>> | undefined {
    const read = this.room > 0 && readStretch(this.#envelope, before.reading, start);
    if (!read) return undefined;
    this.room--;
    const { sequel, reading, end } = read;
    const point = reading === before.reading ? before : this.#pointOf(reading);
    return before.stretches.add(bytes.subarray(start, end), { sequel, point });
  }
}
