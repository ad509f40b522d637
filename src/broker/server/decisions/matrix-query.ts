import { InputError } from '../../../support/input-error.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import type { VersionPick } from '../model.ts';
import type { Ignored } from './verdict.ts';

/** Which versions are meant, in the protocol's words. */
export interface Choice {
  version?: string;
  branch?: string;
  tag?: string;
  environment?: string;
  mainBranch?: boolean;
  latest?: boolean;
}

export interface MatrixSelector extends Choice {
  pacticipant: string;
}

/** The selectors' versions, against their counterparts' versions at the destination. */
export interface MatrixQuery extends Omit<Choice, 'version'> {
  selectors: MatrixSelector[];
  ignore?: Ignored[];
  /** How many rows of each pair's history are read, where a side's versions are left open. */
  limit?: number;
  /** `cvp` keeps the newest provider version of such a history, and `cp` its newest row. */
  latestby?: string;
}

/** Undefined where the choice is left open, and so means the whole history. */
export function pickOf(choice: Choice): VersionPick | undefined {
  const { version, branch, tag, environment, mainBranch, latest } = choice;
  if (version !== undefined) return { by: 'number', name: version };
  if (environment !== undefined) return { by: 'environment', name: environment };
  if (mainBranch) return { by: latest ? 'main-head' : 'main' };
  const by = latest ? 'head' : 'ref';
  if (branch !== undefined) return { by, kind: 'branch', name: branch };
  if (tag !== undefined) return { by, kind: 'tag', name: tag };
  return latest ? { by: 'latest' } : undefined;
}

/** Reads on from "no version of X is". */
export function describeChoice(choice: Choice): string {
  const { version, branch, tag, environment, mainBranch, latest } = choice;
  if (version !== undefined) return `numbered ${version}`;
  if (environment !== undefined) return `in ${environment}`;
  if (mainBranch) return 'on its main branch';
  if (branch !== undefined) return `on the branch ${branch}`;
  if (tag !== undefined) return `tagged ${tag}`;
  return latest ? 'known' : 'known to have verified it';
}

type Fields = Map<string, string>;

/** `q[][a]=1&q[][b]=2&q[][a]=3` is two groups: a field that repeats starts the next one. */
function groupsOf(parameters: URLSearchParams, list: string): Fields[] {
  const groups: Fields[] = [];
  const numbered = new Map<string, Fields>();
  for (const [key, value] of parameters) {
    const [, name, index = '', field = 'pacticipant'] =
      /^(\w+)\[(\d*)\](?:\[(\w+)\])?$/.exec(key) ?? [];
    if (name !== list) continue;
    let group = index === '' ? groups.at(-1) : numbered.get(index);
    if (!group || group.has(field)) {
      group = new Map();
      groups.push(group);
      numbered.set(index, group);
    }
    group.set(field, value);
  }
  return groups;
}

function choiceOf(fields: Pick<Fields | URLSearchParams, 'get'>): Choice {
  const text = (name: string): string | undefined => fields.get(name) || undefined;
  return {
    branch: text('branch'),
    tag: text('tag'),
    environment: text('environment'),
    mainBranch: text('mainBranch') === 'true',
    latest: text('latest') === 'true',
  };
}

const FLAGS = ['mainBranch', 'latest'];
const NARROWING = ['version', 'branch', 'tag', 'environment', ...FLAGS];
const FIELDS = [...NARROWING, 'pacticipant', 'latestby', 'limit', 'success', 'to', 'ignore', 'q'];

/** An unset variable or a slip of the pen would ask a wider question, which may well get a yes. */
function refuseSlips(parameters: URLSearchParams): void {
  for (const [key, value] of parameters) {
    const field = key.match(/[a-z_-]+/gi)?.at(-1) ?? '';
    if (value === '' && NARROWING.includes(field)) {
      throw new InputError(`${key} is empty. Give it a value, or leave it out.`);
    }
    if (FLAGS.includes(field) && value !== 'true' && value !== 'false') {
      throw new InputError(`${key} must be true or false.`);
    }
    const suggestion = FIELDS.includes(field) ? '' : didYouMean(field, NARROWING);
    if (suggestion) throw new InputError(`There is no parameter ${key}.${suggestion}`);
  }
}

function selectorsOf(parameters: URLSearchParams, list: string): MatrixSelector[] {
  return groupsOf(parameters, list).map((fields) => {
    const pacticipant = fields.get('pacticipant');
    if (!pacticipant) throw new InputError(`Each ${list}[] needs a pacticipant.`);
    const [choice, version] = [choiceOf(fields), fields.get('version') || undefined];
    const { branch, tag, environment, mainBranch } = choice;
    // Only one would be heeded, and the answer would be to another question.
    if (!version && [branch, tag, environment, mainBranch].filter(Boolean).length > 1) {
      throw new InputError(
        `Give only one of branch, tag, environment and mainBranch for ${pacticipant}.`,
      );
    }
    return { ...choice, pacticipant, version };
  });
}

/** Only a version can narrow what is ignored. Passing over anything else would ignore every version. */
function ignoredIn(parameters: URLSearchParams): Ignored[] {
  return selectorsOf(parameters, 'ignore').map(({ pacticipant, version, ...choice }) => {
    if (version !== undefined || !pickOf(choice)) return { pacticipant, version };
    throw new InputError(`Ignore all of ${pacticipant}, or one of its versions by number.`);
  });
}

/** Reads the query string of `/matrix`. */
export function parseMatrixQuery(parameters: URLSearchParams): MatrixQuery {
  refuseSlips(parameters);
  const selectors = selectorsOf(parameters, 'q');
  if (selectors.length === 0) throw new InputError('Name a pacticipant with q[][pacticipant].');
  const destination = choiceOf(parameters);
  if (
    [destination.environment, destination.tag, destination.mainBranch].filter(Boolean).length > 1
  ) {
    throw new InputError('Give only one of environment, tag and mainBranch.');
  }
  const limit = parameters.get('limit') || undefined;
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) {
    throw new InputError('limit must be a whole number from 1.');
  }
  return {
    ...destination,
    selectors,
    ignore: ignoredIn(parameters),
    limit: limit === undefined ? undefined : Number(limit),
    latestby: parameters.get('latestby') ?? undefined,
  };
}

/** Reads the query string of `/can-i-deploy`. */
export function parseCanIDeployQuery(parameters: URLSearchParams): MatrixQuery {
  refuseSlips(parameters);
  const [pacticipant, version, tag, environment] = [
    'pacticipant',
    'version',
    'to',
    'environment',
  ].map((name) => parameters.get(name) || undefined);
  if (!pacticipant || !version || !tag === !environment) {
    throw new InputError(
      'Give a pacticipant, a version, and either an environment or a tag as "to".',
    );
  }
  const ignore = ignoredIn(parameters);
  return { selectors: [{ pacticipant, version }], environment, tag, latest: true, ignore };
}
