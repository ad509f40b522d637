import { shorten } from '../../support/text.ts';

const KEPT_LINES = 30;
const SHOWN_CHARACTERS = 300;

/** What a receiver's program failed with. The message is one line. */
export class ProgramFailure extends Error {
  /** All that it said, if that is more than one line. */
  readonly trace: string[];

  constructor(text: string) {
    const lines = text
      .trim()
      .split(/\r?\n/)
      .map((line) => shorten(line, SHOWN_CHARACTERS));
    // Python names the error after the last frame, and most other languages name it first.
    const lastFrame = lines.findLastIndex((line) => line.startsWith('  File "'));
    super(
      (lines.slice(lastFrame + 1).find((line) => /^\S/.test(line)) ?? '').replace(/[.:]?$/, '.'),
    );
    this.trace = lastFrame < 0 ? lines.slice(1, KEPT_LINES) : lines.slice(-KEPT_LINES);
  }
}
