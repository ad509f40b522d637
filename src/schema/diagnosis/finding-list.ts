import { atRoot, type Finding } from '../../model/finding.ts';
import { append } from '../../support/lists.ts';
import type { Fault } from './fault.ts';
import { groupOf, pathOf, type MessagePlace } from './message-place.ts';

const MAX_FINDINGS = 1000;
export const MAX_FINDINGS_OF_A_KIND = 25;

const TOO_MANY = atRoot(
  'too-many-findings',
  `has more faults than the ${MAX_FINDINGS} that are listed.`,
  'Mend these, then check it again.',
);

/** The findings of one message, without repeats and within the limits. */
export class FindingList {
  readonly all: Finding[] = [];
  /** The paths listed for each code and grouped path. */
  readonly #pathsByKind = new Map<string, string[]>();

  hasRoomFor(place: MessagePlace, code: string): boolean {
    const alike = this.#pathsByKind.get(code + groupOf(place))?.length ?? 0;
    return alike < MAX_FINDINGS_OF_A_KIND && this.all.length <= MAX_FINDINGS;
  }

  /** Gives the finding, if it was listed. */
  add(place: MessagePlace, { code, message, fix }: Fault): Finding | undefined {
    if (this.all.length === MAX_FINDINGS) this.all.push({ ...TOO_MANY });
    if (!this.hasRoomFor(place, code)) return undefined;
    const [path, group] = [pathOf(place), groupOf(place)];
    if (this.#pathsByKind.get(code + group)?.includes(path)) return undefined;
    append(this.#pathsByKind, code + group, path);
    const finding: Finding = { code, severity: 'error', path, message, fix };
    if (group !== path) finding.group = group;
    this.all.push(finding);
    return finding;
  }
}
