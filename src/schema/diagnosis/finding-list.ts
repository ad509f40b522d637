import { atRoot, type Finding } from '../../model/finding.ts';
import { append } from '../../support/lists.ts';
import type { Fault } from './fault.ts';
import { groupOf, pathOf, type MessagePlace } from './message-place.ts';

const MAX_FINDINGS = 1000;
export const MAX_FINDINGS_OF_A_KIND = 25;

/** Once either is listed in full at a place, neither is looked for there. */
export const UNLISTED_CODES = ['not-in-enum', 'enum-near-miss'];

/** While the shares of a message's findings add up to less than 1, the limits hide no group. */
export const shareOfLimits = ({ code }: Finding): number =>
  1 / (UNLISTED_CODES.includes(code) ? MAX_FINDINGS_OF_A_KIND : MAX_FINDINGS);

const TOO_MANY = atRoot(
  'too-many-findings',
  `has more faults than the ${MAX_FINDINGS} that are listed.`,
  'Mend these, then check it again.',
);

/** The places that are listed with one code and grouped path. */
interface Kind {
  code: string;
  places: MessagePlace[];
}

/** The findings of one message, without repeats and within the limits. */
export class FindingList {
  readonly all: Finding[] = [];
  /** What is listed under each grouped path. */
  readonly #byGroup = new Map<string, Kind[]>();

  hasRoomFor(place: MessagePlace, code: string): boolean {
    return this.#hasRoomAmong(this.#placesOf(groupOf(place), code));
  }

  /** Gives the finding, if it was listed. */
  add(place: MessagePlace, { code, message, fix }: Fault): Finding | undefined {
    if (this.all.length === MAX_FINDINGS) this.all.push({ ...TOO_MANY });
    const group = groupOf(place);
    const alike = this.#placesOf(group, code);
    if (!this.#hasRoomAmong(alike)) return undefined;
    const path = pathOf(place);
    for (const other of alike)
      if (other.step === place.step && other.path === path) return undefined;
    alike.push(place);
    const finding: Finding = { code, severity: 'error', path, message, fix };
    if (group !== path) finding.group = group;
    this.all.push(finding);
    return finding;
  }

  #hasRoomAmong(alike: readonly MessagePlace[]): boolean {
    return alike.length < MAX_FINDINGS_OF_A_KIND && this.all.length <= MAX_FINDINGS;
  }

  #placesOf(group: string, code: string): MessagePlace[] {
    const known = this.#byGroup.get(group)?.find((kind) => kind.code === code);
    const kind = known ?? { code, places: [] };
    if (!known) append(this.#byGroup, group, kind);
    return kind.places;
  }
}
