import type { JsonObject } from '../../../support/json.ts';
import { type EvidenceRule, fixture, returning, type RuleFixture } from './rule.ts';

type Reply = NonNullable<RuleFixture['reply']>;

const called = (operation: JsonObject, reply: Reply, probe = 'GET /pets'): RuleFixture => ({
  ...fixture(operation),
  probe,
  reply: { body: {}, ...reply },
});

/** One documented field, and a body that breaks the rule and one that keeps it. */
function ageFixtures(
  age: JsonObject,
  failing: JsonObject,
  passing: JsonObject = { age: 3 },
): Pick<EvidenceRule, 'failing' | 'passing'> {
  const pet = returning({ type: 'object', properties: { age }, required: ['age'] });
  return { failing: called(pet, { body: failing }), passing: called(pet, { body: passing }) };
}

const INTEGER = { type: 'integer' };
const SOUND = called({}, {});

/** These are checked as the calls are tallied. */
export const CALL_RULES: EvidenceRule[] = [
  {
    id: 'type-disagrees',
    severity: 'error',
    summary: 'A field has the documented type in every call.',
    ...ageFixtures(INTEGER, { age: '3' }),
  },
  {
    id: 'value-disagrees',
    severity: 'error',
    summary: 'A field keeps its documented values, bounds and format in every call.',
    ...ageFixtures({ ...INTEGER, maximum: 30 }, { age: 31 }),
  },
  {
    id: 'required-but-absent',
    severity: 'error',
    summary: 'A required field, parameter or body is in every call.',
    ...ageFixtures(INTEGER, {}),
  },
  {
    id: 'undocumented-field',
    severity: 'error',
    summary: 'Each field of a call is documented; a warning for a seed, which may list only some.',
    ...ageFixtures(INTEGER, { age: 3, colour: 'red' }),
  },
  {
    id: 'write-only-returned',
    severity: 'error',
    summary: 'No response holds a `writeOnly` field.',
    ...ageFixtures({ ...INTEGER, writeOnly: true }, { age: 3 }, {}),
  },
  {
    id: 'undocumented-status',
    severity: 'error',
    summary: 'The status of a reply is documented; a warning for a recorded error.',
    failing: called({}, { status: 201 }),
    passing: SOUND,
  },
  {
    id: 'undocumented-operation',
    severity: 'error',
    summary:
      'A call belongs to an operation; a warning for a recording, which may be of another API.',
    failing: called({}, {}, 'GET /owners'),
    passing: SOUND,
  },
  {
    id: 'media-type-disagrees',
    severity: 'error',
    summary: 'A reply has a documented media type, and what is called JSON parses.',
    failing: called({}, { mediaType: 'text/html' }),
    passing: SOUND,
  },
  {
    id: 'auth-disagrees',
    severity: 'error',
    summary:
      'An operation asks for credentials only if that is documented; a warning if it needs none after all.',
    failing: called({}, { status: 401 }),
    passing: SOUND,
  },
  {
    id: 'probe-failed',
    severity: 'error',
    summary: 'A probe is answered in time, at its own origin, with the status that it expects.',
    failing: called({}, { status: 404 }),
    passing: SOUND,
  },
];
