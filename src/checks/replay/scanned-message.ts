import type { Outline } from '../../schema/diagnosis/outline.ts';
import type { LinePosition } from '../../traffic/sources/source.ts';
import { OpenRoute } from './open-route.ts';
import type { MessageToJudge } from './route-findings.ts';
import { LineScanner } from './scan/line-scanner.ts';

export type Scanner = LineScanner<OpenRoute>;

/** The scanner's last line meets the schemas of its route, and their rules. */
export const isSound = (scanner: Scanner, open: OpenRoute): boolean =>
  scanner.isAccepted &&
  (open.rules.length === 0 ||
    (!scanner.isRedacted && open.meetsRules(open.readFields(scanner.bodyStart))));

/** The scanner's last line. Its body must be asked for before the next line is scanned. */
export class ScannedMessage implements MessageToJudge {
  readonly isAccepted: boolean;
  readonly redacted: readonly string[];
  readonly masked: readonly string[] | undefined;
  readonly outline: Outline | undefined;
  readonly position: LinePosition;
  readonly time: number | undefined;
  readonly #scanner: Scanner;
  #body: unknown;

  constructor(
    scanner: Scanner,
    position: LinePosition,
    time: number | undefined,
    isAccepted: boolean,
  ) {
    this.#scanner = scanner;
    this.isAccepted = isAccepted;
    this.redacted = scanner.redacted();
    this.masked = scanner.masked;
    this.outline = scanner.outline();
    this.position = position;
    this.time = time;
  }

  get body(): unknown {
    if (this.#body === undefined) this.#body = this.#scanner.body();
    return this.#body;
  }
}
