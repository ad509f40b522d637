import { formatRoute } from '../../model/format.ts';
import type { Route } from '../../model/route.ts';
import { printable, shorten } from '../../support/text.ts';
import { createRedactor } from '../../traffic/masking/redact.ts';
import { mayBeCopies, type Turn } from './turn.ts';

const [BEFORE, AFTER] = [3, 2];
const MAX_BODY_LENGTH = 120;

/** One of the messages around a finding. */
export interface TimelineStep extends Route {
  time?: string;
  /** Its line in its file, or its number in the list of messages, from 1. */
  line: number;
  file?: string;
  /** This is the message that the finding is about. */
  isFinding?: true;
  /** The start of its body, where values were asked for. Credentials and personal data are masked. */
  body?: string;
}

export interface TimelineOptions {
  values?: boolean | undefined;
  fileOf?: (order: number) => string;
}

function shownBody(turn: Turn): string {
  const text = JSON.stringify(createRedactor()(JSON.parse(turn.text() || 'null')).body);
  return shorten(text, MAX_BODY_LENGTH);
}

/** The few messages around `turn`, each once, and the one that explains it. */
export function timelineOf(
  turn: Turn,
  turns: readonly Turn[],
  related: Turn | undefined,
  { values, fileOf }: TimelineOptions,
): TimelineStep[] {
  const at = turns.indexOf(turn);
  const shown = new Set([turn, related ?? turn]);
  for (const [step, wanted] of [
    [-1, BEFORE],
    [1, AFTER],
  ] as const) {
    const uncopied = [turn];
    for (let index = at + step, found = 0; found < wanted && turns[index]; index += step) {
      const other = turns[index] as Turn;
      const original = uncopied.findIndex((each) => mayBeCopies(each, other));
      if (original >= 0) uncopied.splice(original, 1);
      else {
        uncopied.push(other);
        shown.add(other);
        found++;
      }
    }
  }
  return turns
    .filter((each) => shown.has(each))
    .map((each) => ({
      ...(!Number.isNaN(each.time) && { time: new Date(each.time).toISOString() }),
      ...each.traits.route,
      ...(fileOf && { file: fileOf(each.order) }),
      line: each.line,
      ...(each === turn && { isFinding: true as const }),
      ...(values && { body: shownBody(each) }),
    }));
}

export const clockOf = ({ time, line }: TimelineStep): string => time?.slice(11, 23) ?? `#${line}`;

export function formatTimeline(steps: readonly TimelineStep[]): string[] {
  return steps.map((step) => {
    const body = step.body === undefined ? '' : `  ${printable(step.body)}`;
    return `    ${step.isFinding ? '>' : ' '} ${clockOf(step)}  ${formatRoute(step)}${body}`;
  });
}
