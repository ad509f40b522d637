import { isDeepStrictEqual } from 'node:util';
import { detectVersion } from '../../../broker/client/build.ts';
import type { MatrixQuestion, VersionChoice } from '../../../broker/client/matrix.ts';
import { InputError } from '../../../support/input-error.ts';

type VersionNarrowing = Omit<VersionChoice, 'pacticipant'>;

function narrowingOf([flag, value]: ChoiceFlag): VersionNarrowing {
  if (flag === 'version') return { version: value };
  if (flag === 'all') return { tag: value };
  if (flag === 'branch') return { branch: value, latest: true };
  if (flag === 'main-branch') return { mainBranch: true, latest: true };
  return value === undefined ? { latest: true } : { tag: value, latest: true };
}

/** A broker heeds only one of these, so a second would be dropped in silence. */
const SELECTORS = ['version', 'branch', 'mainBranch', 'tag'];

const hasSelector = (narrowing: VersionNarrowing): boolean =>
  SELECTORS.some((key) => key in narrowing);

/** A bare `--latest` may stand beside a flag that means the newest anyway. */
function isClash(earlier: VersionNarrowing, next: VersionNarrowing): boolean {
  const selecting = [earlier, next].filter(hasSelector);
  if (selecting.length > 1) return true;
  return Boolean(earlier.latest || next.latest) && selecting.some(({ latest }) => !latest);
}

function narrow(choice: VersionChoice, flag: ChoiceFlag, isIgnored: boolean): void {
  if (isIgnored && flag[0] !== 'version') {
    throw new InputError(`--${flag[0]} follows --ignore. Put it after the --agent that it is for.`);
  }
  const narrowing = narrowingOf(flag);
  if (isDeepStrictEqual(choice, { pacticipant: choice.pacticipant, ...narrowing })) return;
  if (isClash(choice, narrowing)) {
    throw new InputError(
      `--${flag[0]} chooses a second version of ${choice.pacticipant}. Give one.`,
    );
  }
  Object.assign(choice, narrowing);
}

/** Flags that come before any name are for the first candidate. */
function withNameFirst(flags: readonly ChoiceFlag[]): readonly ChoiceFlag[] {
  const first = flags.find(([name]) => name === 'agent');
  if (!first || flags[0]?.[0] === 'ignore') return flags;
  return [first, ...flags.filter((flag) => flag !== first)];
}

type ChoiceGroups = Record<'agent' | 'ignore', VersionChoice[]>;

/** Groups the flags by their order. */
export function groupChoices(flags: readonly ChoiceFlag[]): ChoiceGroups {
  const groups: ChoiceGroups = { agent: [], ignore: [] };
  let current = groups.agent;
  for (const flag of withNameFirst(flags)) {
    const [name, pacticipant = ''] = flag;
    if (name === 'agent' || name === 'ignore') {
      current = groups[name];
      current.push({ pacticipant });
    } else {
      narrow(current.at(-1)!, flag, current === groups.ignore);
    }
  }
  return groups;
}

/** A candidate that no flag narrows is the current commit. */
export function versionChoices(
  flags: readonly ChoiceFlag[],
): Pick<MatrixQuestion, 'candidates' | 'ignored'> {
  const groups = groupChoices(flags);
  const ignoredByVariable = (process.env.PACT_BROKER_CAN_I_DEPLOY_IGNORE ?? '')
    .split(',')
    .map((name) => ({ pacticipant: name.trim() }))
    .filter(({ pacticipant }) => pacticipant);
  return {
    candidates: groups.agent.map((choice) =>
      Object.keys(choice).length > 1 ? choice : { ...choice, version: detectVersion() },
    ),
    ignored: [...groups.ignore, ...ignoredByVariable],
  };
}

/** A flag that chooses versions. Each belongs to the `--agent` or `--ignore` before it. */
export type ChoiceFlag = [name: string, value?: string];
