import { hash } from 'node:crypto';
import {
  identityOf,
  interactionsIn,
  LISTS,
  mergePacts,
  pactContentHash,
} from '../../protocol/pact-document.ts';
import { keepNumbers, stringifyExactly } from '../../../support/exact-json.ts';
import { parseJson } from '../../../support/files/read-document.ts';
import { InputError } from '../../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { childPointer, valueAt } from '../../../support/pointer.ts';
import type { Integration, PactContent } from '../model.ts';
import { Refusal } from '../refusal.ts';
import { count } from '../../../support/text.ts';

const MAX_INTERACTIONS = 20_000;
const MAX_DIFFERENCES = 20;

/** Verifiers echo an interaction's `_id` in their results. */
function withId({ _id, ...interaction }: JsonObject): JsonObject {
  return { _id: hash('sha1', JSON.stringify(interaction)), ...interaction };
}

function toDocument(
  { _links, createdAt: _createdAt, ...fields }: JsonObject,
  pair: Integration,
): string {
  const pact: JsonObject = {
    consumer: { name: pair.consumer },
    provider: { name: pair.provider },
    ...fields,
  };
  for (const list of LISTS.filter((name) => name in pact))
    pact[list] = interactionsIn(pact, list).map(withId);
  return stringifyExactly(pact);
}

/** Reads a pact that is being published for a pair. Any interaction that a verifier may know is kept. */
export function readPactContent(text: string, pair: Integration): PactContent {
  const parsed = parseJson(text);
  if (!isObject(parsed)) throw new InputError('is not a JSON object');
  for (const role of ['consumer', 'provider'] as const) {
    const name = valueAt(parsed, `/${role}/name`);
    if (name === undefined || name === pair[role]) continue;
    throw new InputError(`names ${JSON.stringify(name)} as its ${role}, not "${pair[role]}"`);
  }
  const exact = keepNumbers(text, parsed) as JsonObject;
  const interactions = LISTS.flatMap((list) => interactionsIn(exact, list));
  if (interactions.length > MAX_INTERACTIONS) {
    throw new InputError(`has more than the limit of ${count(MAX_INTERACTIONS, 'interaction')}`);
  }
  const isNative = interactions.some(
    ({ comments }) => isObject(comments) && 'agentPact' in comments,
  );
  const sha = pactContentHash(exact);
  const parsedSha = exact === parsed ? sha : pactContentHash(parsed);
  const { consumer, provider } = pair;
  return { consumer, provider, sha, parsedSha, isNative, document: toDocument(exact, pair) };
}

const reread = (document: string): JsonObject =>
  keepNumbers(document, JSON.parse(document) as Json) as JsonObject;

/** Adds the interactions of `added` that `stored` lacks. One that differs is refused. */
export function mergeContents(stored: string, added: string, pair: Integration): PactContent {
  const merged = mergePacts(
    [stored, added].map(reread),
    (identity) => new Refusal(409, `The pact already has a different interaction ${identity}.`),
  );
  return readPactContent(stringifyExactly(merged), pair);
}

const byIdentity = (interactions: readonly JsonObject[]): Map<string, JsonObject> =>
  new Map(interactions.map(({ _id, ...interaction }) => [identityOf(interaction), interaction]));

function* changedPlaces(before?: Json, after?: Json, pointer = ''): Generator<string> {
  if (before && after && typeof before === 'object' && typeof after === 'object') {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const [old, current] = [before, after].map((side) => valueAt(side, childPointer('', key)));
      yield* changedPlaces(old as Json, current as Json, childPointer(pointer, key));
    }
  } else if (before !== after) {
    const show = (value?: Json): string =>
      value === undefined ? 'absent' : stringifyExactly(value).slice(0, 80);
    yield `${pointer} was ${show(before)}, is ${show(after)}`;
  }
}

/** One line for each interaction that was added or removed, and for each place that changed. */
export function describeChanges(stored: string, published: string): string {
  const [before, after] = [reread(stored), reread(published)];
  const lines: string[] = [];
  for (const list of LISTS) {
    const old = byIdentity(interactionsIn(before, list));
    const current = byIdentity(interactionsIn(after, list));
    for (const identity of new Set([...old.keys(), ...current.keys()])) {
      if (!old.has(identity)) lines.push(`+ ${identity}`);
      else if (!current.has(identity)) lines.push(`- ${identity}`);
      else {
        for (const place of changedPlaces(old.get(identity), current.get(identity))) {
          if (lines.push(`~ ${identity}: ${place}`) > MAX_DIFFERENCES) break;
        }
      }
    }
  }
  if (lines.length === 0)
    lines.push(...changedPlaces(before.metadata, after.metadata, '/metadata'));
  return lines.length > MAX_DIFFERENCES
    ? `${lines.slice(0, MAX_DIFFERENCES).join('\n')}\n… and more`
    : lines.join('\n');
}
