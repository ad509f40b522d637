import type { Finding } from '../../model/finding.ts';
import type { SchemaNode } from '../types.ts';

/** Stands in an outline for a value that meets its schemas and holds no look-alike field. */
export const SOUND = Symbol('sound');

/** Stands in an outline for what may be at fault, and differs from one message to the next. */
export class Blank {
  /** Counts the blanks of a message from 0. */
  readonly number: number;

  constructor(number: number) {
    this.number = number;
  }
}

/**
 * An object or a list without its values. Each member is SOUND, a blank, another outline or the tag
 * of a union. Many wrong messages share one outline, so replay diagnoses it once and then only asks
 * about what fills its blanks.
 */
export class Outline {
  readonly members: Record<string, unknown> | unknown[];
  /** The subschemas by which members were found SOUND. None judges the value as a whole. */
  readonly parts: ReadonlySet<SchemaNode>;
  /** Stands for any number of further members, whose keys are like no name that `parts` know. */
  readonly unnamed: Blank | undefined;
  /** Whether it has stood for more than one message, so that its diagnosis is worth keeping. */
  recurs = false;

  constructor(members: Outline['members'], parts: Outline['parts'], unnamed?: Blank) {
    this.members = members;
    this.parts = parts;
    this.unnamed = unnamed;
  }
}

/** What the diagnosis of an outline has left open at one blank. */
export interface Question {
  blank: Blank;
  /** It is asked of one value, of the value of each unnamed member, or of the key of each. */
  about: 'value' | 'unnamed-value' | 'unnamed-key';
  /** Undefined where only the whole message can tell. */
  findingsOn(filling: unknown): Finding[] | undefined;
  /** Whether this value has the wrong type, and all that are `ALIKE` to it have the same findings. */
  isTypical(filling: unknown): boolean;
}

/**
 * With the answers to its questions, it gives the codes and groups of all findings in a message.
 * Their order may differ from the message's own, and so may the words and paths at unnamed members.
 */
export interface OutlineDiagnosis {
  findings: Finding[];
  questions: Question[];
}
