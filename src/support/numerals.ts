// JSON.parse reads 1.0 as 1 and rounds 9007199254740993, but other languages tell them apart.
// The value keeps its plain numbers, and the list or object that holds one notes how it was written.
// Any other fraction is a double to every reader, so it needs no note.

/** Registered, since the command and the user's contracts may each have loaded a copy of this file. */
const NUMERALS = Symbol.for('agent-pact.numerals');
const shared = ((globalThis as { [NUMERALS]?: { hasAny: boolean } })[NUMERALS] ??= {
  hasAny: false,
});

/** False until a text has needed a note, which spares most runs every search for one. */
export const hasNumerals = (): boolean => shared.hasAny;

type Step = string | number;
type Holder = Record<Step, unknown> & { [NUMERALS]?: Map<Step, string> };

/** It looks back from the end of each number, which is twice as quick as looking ahead. */
const MAY_NEED_NOTE = /\d[\s,\]}](?<=(?:\.0+|[\d.]{16}|\d[eE][+-]?\d+).)/s;
const NUMERAL = /-?\d[\d.eE+-]*/y;

/** The index after the string that `start` is inside. A pattern for it would overflow on long ones. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start); ; end = text.indexOf('"', end + 1)) {
    let first = end;
    while (text[first - 1] === '\\') first--;
    if ((end - first) % 2 === 0) return end + 1;
  }
}

const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;

/** Whether it has neither a point nor an exponent. */
export const isDigits = (numeral: string): boolean => !/[.eE]/.test(numeral);

/** Whether a number's value does not say all that `numeral` does. */
export function needsNote(numeral: string): boolean {
  const value = Number(numeral);
  return Number.isInteger(value) && !(Number.isSafeInteger(value) && isDigits(numeral));
}

export function note(holder: object, step: Step, numeral: string): void {
  if (!(NUMERALS in holder)) Object.defineProperty(holder, NUMERALS, { value: new Map() });
  (holder as Holder)[NUMERALS]?.set(String(step), numeral);
  shared.hasAny = true;
}

/** Notes the numerals of `text` in `parsed`, which is what JSON.parse made of it. */
export function noteNumerals<Value>(text: string, parsed: Value): Value {
  if (!isHolder(parsed) || !MAY_NEED_NOTE.test(text)) return parsed;
  const outer: [holder: unknown, index: number][] = [];
  let holder: unknown = [parsed];
  let [index, keyStart, keyEnd] = [0, 0, 0];
  function step(): Step {
    if (Array.isArray(holder)) return index;
    const key = text.slice(keyStart + 1, keyEnd - 1);
    return key.includes('\\') ? (JSON.parse(`"${key}"`) as string) : key;
  }
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === '"') {
      keyStart = at;
      keyEnd = endOfString(text, at + 1);
      at = keyEnd - 1;
    } else if (character === ',') index++;
    else if (character === '{' || character === '[') {
      outer.push([holder, index]);
      // Where a key stands twice, the parser has kept only its last value.
      holder = isHolder(holder) && Object.hasOwn(holder, step()) ? holder[step()] : undefined;
      index = 0;
    } else if (character === '}' || character === ']') [holder, index] = outer.pop()!;
    else if (character === '-' || (character >= '0' && character <= '9')) {
      NUMERAL.lastIndex = at;
      const [numeral] = NUMERAL.exec(text)!;
      at += numeral.length - 1;
      if (!isHolder(holder)) continue;
      if (needsNote(numeral)) note(holder, step(), numeral);
      else holder[NUMERALS]?.delete(String(step()));
    }
  }
  return parsed;
}

/** JSON.parse, with notes. */
export const parseNoting = (text: string): unknown => noteNumerals(text, JSON.parse(text));

/** How a member was written, if it is a number that needed a note and has not changed since. */
export function numeralAt(holder: unknown, step: Step): string | undefined {
  if (!shared.hasAny || !isHolder(holder)) return undefined;
  const numeral = holder[NUMERALS]?.get(String(step));
  return numeral !== undefined && Number(numeral) === holder[step] ? numeral : undefined;
}

/** Gives `copy` the notes of the list or object that it was made from. `keys` are the new names of its keys. */
export function withNotesOf<Copy extends object>(
  original: object,
  copy: Copy,
  keys?: string[],
): Copy {
  const notes = shared.hasAny && (original as Holder)[NUMERALS];
  if (!notes) return copy;
  const value = keys
    ? new Map(Object.keys(original).map((key, at) => [keys[at], notes.get(key)]))
    : notes;
  return Object.defineProperty(copy, NUMERALS, { value });
}

/** A copy with `replace`'s answer for each noted number, or `value` itself if there is none. */
export function mapNumerals(value: unknown, replace: (numeral: string) => unknown): unknown {
  if (!shared.hasAny || !isHolder(value)) return value;
  let copy: Holder | undefined;
  for (const step of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = value[step];
    const numeral = typeof member === 'number' ? numeralAt(value, step) : undefined;
    const mapped = numeral === undefined ? mapNumerals(member, replace) : replace(numeral);
    if (Object.is(mapped, member)) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Holder;
    copy[step] = mapped;
  }
  return copy ?? value;
}

export const isNumeric = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

/** As Python sends a Decimal. */
export const isNumberAsText = (value: unknown): boolean =>
  typeof value === 'string' && value.length < 64 && /^-?\d+(?:\.\d+)?$/.test(value);

/** A bigint for the digits that a number would round. Every reader takes 1e20 for a double. */
export function exactValue(numeral: string): number | bigint {
  const value = Number(numeral);
  return Number.isSafeInteger(value) || !isDigits(numeral) ? value : BigInt(numeral);
}

/** `value` with a bigint for each noted number that was rounded. */
export const withBigInts = (value: unknown): unknown => mapNumerals(value, exactValue);

/** What a JSON text holds, with a bigint for each integer that a number would round. */
export function parseExactly(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return (withBigInts(parseNoting(`[${text}]`)) as unknown[])[0];
}

/** What `stringify` gives, with each noted number as it was written. */
export function stringifyAsRead(
  value: unknown,
  stringify: (value: unknown) => string = JSON.stringify,
): string {
  let mark: string | undefined;
  // No text of a message can be taken for a mark that is drawn for each call.
  const text = stringify(mapNumerals(value, (numeral) => `${(mark ??= newMark())}${numeral}`));
  if (mark === undefined) return text;
  const [first = '', ...rest] = text.split(`"${mark}`);
  return first + rest.map((part) => part.replace('"', '')).join('');
}

const newMark = (): string => `${Math.random()}#`;

/** A deep copy of a JSON value, with its notes. */
export function cloneAsRead<Value>(value: Value): Value {
  const hasNotes = mapNumerals(value, String) !== value;
  return hasNotes ? (parseNoting(stringifyAsRead(value)) as Value) : structuredClone(value);
}
