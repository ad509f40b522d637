import type { Finding } from '../../model/finding.ts';
import { MAX_FINDINGS_OF_A_KIND, shareOfLimits } from '../../schema/diagnosis/finding-list.ts';
import type { Outline, Question } from '../../schema/diagnosis/outline.ts';
import { Cache } from '../../support/cache.ts';
import { sum } from '../../support/lists.ts';
import { type Marks, optionsFor } from '../../traffic/masking/masked-body.ts';
import type { RouteCheck } from './route-checks.ts';
import type { FindingsByCheck, MessageToJudge } from './route-findings.ts';
import { isOfKind, KINDS } from './scan/kinds.ts';
import { LiteralTable } from './scan/literal-table.ts';
import { bytes, holdsNumeral, parseSpan } from './scan/memory.ts';
import { type Filling, fillings, keyOf } from './scan/outlines.ts';

const KEPT_OUTLINES = 128;
const KEPT_TEXTS = 16;
const MAX_KEPT_TEXT_BYTES = 64;

/** What one check finds in what fills a blank. */
interface Answer {
  check: number;
  findings: Finding[];
  share: number;
  /** The number of the last message that had it, and how often that had it. */
  message: number;
  times: number;
}

/** Asks one question, and remembers the answers for the first texts and for each kind of value. */
class Asker {
  readonly #check: number;
  readonly #question: Question;
  readonly #isExact: boolean;
  readonly #byKind: { kind: number; answer: Answer }[] = [];
  /** Each text comes with the byte after it, so that no number starts another. */
  #byText: LiteralTable<Answer> | undefined;
  #asked = 0;

  constructor(check: number, question: Question, isExact: boolean) {
    this.#check = check;
    this.#question = question;
    this.#isExact = isExact;
  }

  answer(filling: Filling): Answer | undefined {
    if (this.#question.about === 'unnamed-key') return this.#ask(keyOf(filling));
    const { start, end } = filling;
    for (const { kind, answer } of this.#byKind) if (isOfKind(kind, start)) return answer;
    const known = this.#byText?.find(start)?.value;
    if (known) return known;
    const value = parseSpan(start, end);
    // How a number was written is noted on what holds it.
    const answer = holdsNumeral(value, start, end) ? undefined : this.#ask(value);
    // Most outlines that are asked only once never come again.
    if (!answer || this.#asked++ === 0) return answer;
    const isTypical = this.#question.isTypical(value);
    const kind = isTypical ? KINDS.find((each) => isOfKind(each, start)) : undefined;
    if (kind !== undefined) this.#byKind.push({ kind, answer });
    else if (this.#asked <= KEPT_TEXTS && end - start <= MAX_KEPT_TEXT_BYTES)
      (this.#byText ??= new LiteralTable()).add(bytes.subarray(start, end + 1), answer);
    return answer;
  }

  #ask(filling: unknown): Answer | undefined {
    const findings = this.#question.findingsOn(filling);
    if (!findings || (this.#isExact && this.#question.about !== 'value')) return undefined;
    let share = 0;
    for (const finding of findings) share += shareOfLimits(finding);
    return { check: this.#check, findings, share, message: 0, times: 0 };
  }
}

/** What all checks make of one outline with these marks. */
interface Diagnosed extends Marks {
  /** Undefined where the outline does not tell. */
  fixed: FindingsByCheck | undefined;
  share: number;
  /** By the number of the blank. */
  askers: (Asker[] | undefined)[];
  /** The answers for the last message, and what they came to. */
  answers: Answer[];
  verdicts: FindingsByCheck | undefined;
}

/** The verdicts on the scanner's refused bodies of one route, without parsing them. */
export class OutlineVerdicts {
  readonly #checks: readonly RouteCheck[];
  readonly #hasWaivers: boolean;
  readonly #diagnosed = new Cache<Outline, Diagnosed>(KEPT_OUTLINES);
  #messages = 0;

  constructor(checks: readonly RouteCheck[], hasWaivers: boolean) {
    this.#checks = checks;
    this.#hasWaivers = hasWaivers;
  }

  /** They are as sure as an `OutlineDiagnosis`. Undefined where the body has to be checked. */
  on(
    message: Pick<MessageToJudge, 'outline' | 'redacted' | 'masked'>,
  ): FindingsByCheck | undefined {
    const { outline, redacted, masked } = message;
    if (!outline) return undefined;
    try {
      let known = outline.recurs ? this.#diagnosed.get(outline) : undefined;
      // The scanner gives the very same lists for lines that name the same places.
      if (!known || known.redacted !== redacted || known.masked !== masked) {
        known = this.#diagnose(outline, { redacted, masked });
        if (outline.recurs) this.#diagnosed.set(outline, known);
      }
      return this.#fillIn(known);
    } catch {
      // The check of the body meets the same error, and knows which are findings.
      return undefined;
    }
  }

  #diagnose(outline: Outline, { redacted, masked }: Marks): Diagnosed {
    let fixed: FindingsByCheck | undefined = [];
    const askers: Diagnosed['askers'] = [];
    for (const [index, { checkers, options, content }] of this.#checks.entries()) {
      const [checker, another] = checkers;
      const diagnosis =
        !another && checker?.checkOutline(outline, optionsFor({ redacted, masked }, options));
      if (!diagnosis) {
        fixed = undefined;
        break;
      }
      fixed.push(diagnosis.findings);
      // A waiver reads a finding's path, and a summary for the broker its words.
      const isExact = this.#hasWaivers || !!content;
      for (const question of diagnosis.questions)
        (askers[question.blank.number] ??= []).push(new Asker(index, question, isExact));
    }
    const share = sum(fixed ?? [], (findings) => sum(findings, shareOfLimits));
    return { redacted, masked, fixed, share, askers, answers: [], verdicts: fixed };
  }

  /** Gives the very same verdicts as last time if the answers are the same. */
  #fillIn(diagnosed: Diagnosed): FindingsByCheck | undefined {
    const { fixed, askers, answers } = diagnosed;
    if (!fixed) return undefined;
    const [message, last] = [++this.#messages, diagnosed.verdicts];
    diagnosed.verdicts = undefined;
    let { share } = diagnosed;
    let count = 0;
    let isSame = true;
    for (let at = 0; at < fillings.count; at++) {
      const filling = fillings.all[at] as Filling;
      const asking = askers[filling.blank];
      for (let index = 0; asking && index < asking.length; index++) {
        const answer = (asking[index] as Asker).answer(filling);
        if (!answer) return undefined;
        if (answer.share === 0) continue;
        if (answer.message !== message) {
          answer.message = message;
          answer.times = 0;
          isSame &&= answers[count] === answer;
          answers[count++] = answer;
        }
        if (answer.times++ < MAX_FINDINGS_OF_A_KIND) share += answer.share;
      }
      if (share >= 1) return undefined;
    }
    if (last && isSame && count === answers.length) return (diagnosed.verdicts = last);
    if (count < answers.length) answers.length = count;
    const verdicts = fixed.map((findings) => findings.slice());
    for (const { check, findings } of answers)
      for (const finding of findings) verdicts[check]?.push(finding);
    return (diagnosed.verdicts = verdicts);
  }
}
