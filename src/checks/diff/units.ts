// The units and defaults that a description states in words.

/** For each quantity, its units by the words that name them. */
const QUANTITIES: Record<string, string>[] = [
  {
    nanoseconds: 'nanoseconds?|nanos|ns',
    microseconds: 'microseconds?|micros|[µμ]s|in us$',
    milliseconds: 'milli-?seconds?|millis|msecs?|ms',
    seconds: 'seconds|secs?|in s|\\(s\\)',
    minutes: 'minutes|mins|in min',
    hours: 'hours|hrs',
    days: 'days',
    weeks: 'weeks',
    months: 'months',
    years: 'years',
  },
  {
    'minor units': 'cents|pence|pennies|minor (?:currency )?units?|smallest (?:currency )?unit',
    'major units':
      '(?:dollars|euros?|usd|eur|gbp|pounds)(?! cents)(?!.{1,12}(?:cents|minor))|(?:major|whole) (?:currency )?units?',
  },
  { USD: 'usd|dollars', EUR: 'eur|euros?', GBP: 'gbp|sterling', JPY: 'jpy|yen', CHF: 'chf' },
  {
    bits: 'bits',
    bytes: 'bytes',
    kilobytes: 'kilobytes|kibibytes|ki?b',
    megabytes: 'megabytes|mebibytes|mi?b',
    gigabytes: 'gigabytes|gibibytes|gi?b',
    characters: '(?:in|of) (?:characters|chars)',
    tokens: '(?:in|of) tokens',
    words: '(?:in|of) words',
    lines: '(?:in|of) lines',
  },
  {
    millimetres: 'millimet(?:er|re)s|in mm|\\(mm\\)',
    centimetres: 'centimet(?:er|re)s|cm',
    metres: 'met(?:er|re)s|in m|\\(m\\)',
    kilometres: 'kilomet(?:er|re)s|km',
    inches: 'inches',
    feet: 'feet|ft',
    miles: 'miles',
    pixels: 'pixels|px',
  },
  {
    milligrams: 'milligrams|mg',
    grams: 'grams|in g|\\(g\\)',
    kilograms: 'kilograms|kilos|kg',
    tonnes: 'tonnes|tons',
    ounces: 'ounces|oz',
    pounds: 'pounds|lbs?',
  },
  { millilitres: 'millilit(?:er|re)s|ml', litres: 'lit(?:er|re)s', gallons: 'gallons' },
  { 'km/h': 'km/h|kph', mph: 'mph', 'm/s': 'm/s', knots: 'knots' },
  { Celsius: 'celsius|°c', Fahrenheit: 'fahrenheit|°f', kelvins: 'kelvins?' },
  { degrees: 'degrees', radians: 'radians' },
  {
    percent: 'percent(?:age)?|%|0(?:-|–| to | and )100',
    'a fraction': 'fraction|ratio|0(?:\\.0)?(?:-|–| to | and )1(?:\\.0)?',
    'basis points': 'basis points|bps',
  },
  {
    'counting from 0': '(?:0|zero)[- ](?:based|indexed)|start(?:s|ing) (?:at|from) (?:0|zero)',
    'counting from 1': '(?:1|one)[- ](?:based|indexed)|start(?:s|ing) (?:at|from) (?:1|one)',
  },
  { UTC: 'utc|gmt', 'local time': 'local time(?: ?zone)?' },
];

/** A unit is stated near the start, and the rest is not searched. */
const MAX_SEARCHED = 2000;

// After a number, as in "at most 30 seconds", a unit is that of an example and not of the field.
const patternOf = (words: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\d]|\\d[ -])(?:${words})(?![\\p{L}\\d])`, 'iu');

let patterns: [unit: string, pattern: RegExp][][] | undefined;

/** For each quantity, the units that a text names, in their order. */
function unitsIn(text: string): string[][] {
  patterns ??= QUANTITIES.map((units) =>
    Object.entries(units).map(([unit, words]) => [unit, patternOf(words)]),
  );
  // A field's name, as in "see timeout_ms", says nothing about this one.
  const searched = text.slice(0, MAX_SEARCHED).replace(/\b[a-z\d]+(?:_[a-z\d]+)+/gi, 'x');
  return patterns.map((units) =>
    units
      .map(([unit, pattern]) => ({ unit, at: searched.search(pattern) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)
      .map(({ unit }) => unit),
  );
}

/** The old and the new unit, if two descriptions of one field begin with different ones. */
export function changedUnit(before: string, after: string): [string, string] | undefined {
  const current = unitsIn(after);
  for (const [quantity, old] of unitsIn(before).entries()) {
    const now = current[quantity]!;
    const isReordered = old.toSorted().join() === now.toSorted().join();
    if (old[0] && now[0] && old[0] !== now[0] && !isReordered) return [old[0], now[0]];
  }
  return undefined;
}

const STATED_DEFAULT =
  /\bdefault(?:s| value)?(?: is| to|:| =|=)? ?(-?\d+(?:[.,]\d+)*|true\b|false\b|['"`][^'"`]{1,40}['"`])/i;

/** A number, a flag or a quoted word that a description gives as the default. */
export function statedDefault(description: string): string | undefined {
  const stated = STATED_DEFAULT.exec(description.slice(0, MAX_SEARCHED))?.[1];
  return stated?.replace(/['"`,]/g, '').toLowerCase();
}
