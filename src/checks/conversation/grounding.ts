import { isComposite } from '../../support/json.ts';
import { pointerOf, valueAt, valueAtKeys } from '../../support/pointer.ts';
import { uncheckedPlaces } from '../../traffic/masking/masked-body.ts';
import { mayBeSimultaneous, touches, type Turn } from './turn.ts';
import type { Verdict } from './verdicts.ts';
import type { RuleClause } from '../../contracts/conversation-rules.ts';
import { isNumeric, parseExactly } from '../../support/numerals.ts';

/** How many characters may be searched for one conversation. */
const MAX_SEARCHED = 2 ** 30;
/** Such a word can only stand in a text or a key of JSON, so the JSON can be searched as it is. */
const WORD = /^[\w.@-]*[a-df-z_@][\w.@-]*$/;
const MAX_WORD_LENGTH = 200;

/** The texts and numbers at and below a place, in which `*` stands for any key or index. */
function leavesAt(value: unknown, keys: readonly string[]): string[] {
  const star = keys.indexOf('*');
  const found = valueAtKeys(value, star < 0 ? keys : keys.slice(0, star));
  const rest = star < 0 ? [] : keys.slice(star + 1);
  if (isComposite(found))
    return Object.values(found as object).flatMap((each) => leavesAt(each, rest));
  return star < 0 && (typeof found === 'string' || isNumeric(found)) ? [`${found}`] : [];
}

function mentions(value: unknown, wanted: string): boolean {
  if (typeof value === 'string') return value.toLowerCase().includes(wanted);
  if (!isComposite(value)) return isNumeric(value) && `${value}` === wanted;
  if (Array.isArray(value)) return value.some((item) => mentions(item, wanted));
  return Object.entries(value as object).some((entry) => mentions(entry, wanted));
}

/** A mask keeps the length of what it hides, and a place without one may have held anything. */
function mayHide(earlier: Turn, wanted: string): boolean {
  if (!earlier.marks) return false;
  if (uncheckedPlaces(earlier.marks).length > 0) return true;
  const body: unknown = JSON.parse(earlier.text());
  const shapeOf = (text: string): string => text.replace(/\p{L}/gu, 'a').replace(/\d/g, '0');
  return (earlier.marks.masked ?? []).some((place) =>
    leavesAt(valueAt(body, place), []).some((mask) => shapeOf(mask) === shapeOf(wanted)),
  );
}

/** Looks for the values that agents send in what they were told, within one conversation. */
export class Grounding {
  readonly #turns: readonly Turn[];
  readonly #texts: (string | undefined)[] = [];
  #searched = 0;

  constructor(turns: readonly Turn[]) {
    this.#turns = turns;
  }

  /** `broken` means that a value was not found in what was recorded. */
  judge(at: number, { keys: [keys = []] }: RuleClause): Verdict {
    const turn = this.#turns[at] as Turn;
    const values = leavesAt(turn.fields(), keys);
    const star = keys.indexOf('*');
    const place = (): string => pointerOf(star < 0 ? keys : keys.slice(0, star));
    if (values.length === 0 || (turn.marks && touches(uncheckedPlaces(turn.marks), place())))
      return 'incomplete';
    for (const value of values) {
      if (value.trim() === '') return 'broken';
      const wanted = value.toLowerCase();
      if (this.#searched > MAX_SEARCHED) return 'pastLimit';
      if (this.#someReceived(at, (index) => this.#isIn(index, wanted))) continue;
      const isHidden =
        (turn.marks && touches(turn.marks.redacted ?? [], place())) ||
        this.#someReceived(at, (index) => mayHide(this.#turns[index] as Turn, wanted));
      return isHidden ? 'incomplete' : 'broken';
    }
    return 'holds';
  }

  /** Tries the messages that the sender had been sent, the latest first. */
  #someReceived(at: number, test: (index: number) => boolean): boolean {
    const turns = this.#turns;
    const turn = turns[at] as Turn;
    let last = at;
    while (turns[last + 1]?.time === turn.time) last++;
    this.#searched += last;
    for (let index = last; index >= 0; index--) {
      const other = turns[index] as Turn;
      if (other.traits.route.to !== turn.traits.route.from) continue;
      // An error that quotes a made-up id does not ground it, whatever the clocks say.
      if (other.traits.isReply && !turn.traits.isReply && other.partner === turn) continue;
      if ((index < at || mayBeSimultaneous(turn, other)) && test(index)) return true;
    }
    return false;
  }

  #isIn(index: number, wanted: string): boolean {
    const earlier = this.#turns[index] as Turn;
    const text = (this.#texts[index] ??= earlier.text().toLowerCase());
    this.#searched += text.length;
    const isThere = text.includes(wanted);
    if (!text.includes('\\')) {
      if (!isThere) return false;
      const isWord = wanted.length < MAX_WORD_LENGTH && WORD.test(wanted);
      if (isWord && !'true false null'.includes(wanted)) return true;
    }
    this.#searched += 20 * text.length;
    return mentions(parseExactly(earlier.text()), wanted);
  }
}
