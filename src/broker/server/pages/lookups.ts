// Finds what a page's address names, or says what does not exist and what comes nearest.

import { distance } from 'fastest-levenshtein';
import { foldName } from '../../../support/resemblance.ts';
import { shortCommits } from '../../protocol/short-commits.ts';
import type { Version } from '../model.ts';
import { Refusal } from '../refusal.ts';
import { listEnvironments, type Environment } from '../store/environments.ts';
import { findPacticipant, pacticipantNames } from '../store/pacticipants.ts';
import { findVersion, versionNumbers } from '../store/versions.ts';
import { sameBut, type PageRequest } from './page-request.ts';

const SUGGESTED = 5;
const COMPARED_LENGTH = 200;

export class NotFound extends Refusal {
  readonly suggestions: { name: string; href: string }[];

  /** `what` reads on from "There is no". Among names that are equally near, the earlier wins. */
  constructor(what: string, given: string, known: string[], hrefOf: (name: string) => string) {
    super(404, `There is no ${what}.`);
    const wanted = foldName(given).slice(0, COMPARED_LENGTH);
    this.suggestions = [...new Set(known)]
      .map((name) => {
        const other = foldName(name).slice(0, COMPARED_LENGTH);
        const holdsIt = name.startsWith(given) ? 0 : other.includes(wanted) ? 0.5 : Infinity;
        return { name, gap: Math.min(holdsIt, distance(wanted, other)) };
      })
      .sort((a, b) => a.gap - b.gap)
      .slice(0, SUGGESTED)
      .map(({ name }) => ({ name, href: hrefOf(name) }));
  }
}

/** Refuses the value of one parameter, and offers the same page with each of the nearest. */
export function missing(
  request: PageRequest,
  parameter: string,
  what: string,
  known: string[],
): NotFound {
  return new NotFound(what, request.query[parameter] ?? '', known, (name) =>
    sameBut(request, { [parameter]: name }),
  );
}

export async function agentIn(request: PageRequest, parameter: string): Promise<string> {
  const { db } = request.broker;
  const name = request.query[parameter] ?? '';
  if (await findPacticipant(db, name)) return name;
  const known = await pacticipantNames(db);
  throw missing(
    request,
    parameter,
    name ? `agent named ${name}` : `${parameter} in this address`,
    known,
  );
}

/** The pages abbreviate commits, so they understand an abbreviation that fits only one version. */
export async function versionIn(
  request: PageRequest,
  agent: string,
  parameter: string,
): Promise<Version> {
  const { db } = request.broker;
  const given = request.query[parameter] ?? '';
  const exact = await findVersion(db, agent, given);
  if (exact) return exact;
  const known = await versionNumbers(db, agent);
  const isCommit = /^[\da-f]{7,}$/.test(given);
  const [meant, ...others] = known.filter(
    (number) => shortCommits(number) === given || (isCommit && number.startsWith(given)),
  );
  const only = meant !== undefined && others.length === 0 && (await findVersion(db, agent, meant));
  if (only) return only;
  const what = given ? `version ${given} of ${agent}` : `version of ${agent} in this address`;
  throw missing(request, parameter, what, known);
}

export interface Environments {
  /** Those for production come first. */
  all: Environment[];
  /** Absent for the newest versions. */
  chosen?: Environment;
}

/** An absent name means the first production environment, and an empty one the newest versions. */
export async function environmentIn(
  request: PageRequest,
  name: string | undefined,
): Promise<Environments> {
  const all = (await listEnvironments(request.broker.db)).toSorted(
    (a, b) => Number(b.production) - Number(a.production),
  );
  const chosen = name === undefined ? all[0] : all.find((each) => each.name === name);
  if (chosen || !name) return { all, chosen };
  const names = all.map((each) => each.name);
  throw missing(request, 'environment', `environment named ${name}`, names);
}
