// What our own broker adds to the protocol, as far as a verdict or a report rests on it.

import { checkConversationRules } from '../../model/check-conversation-rules.ts';
import type { ConversationRule } from '../../model/rule.ts';
import { checkWaivers } from '../../model/check-waivers.ts';
import type { Finding } from '../../model/finding.ts';
import type { Waiver } from '../../model/waiver.ts';
import { mapValues } from '../../support/lists.ts';
import {
  countAt,
  flagAt,
  listOf,
  members,
  nameAt,
  objectAt,
  oneOf,
  optional,
  type Shape,
  textAt,
} from '../../support/shape.ts';
import type { LiveContracts, RowEvidence, VersionSchema } from '../protocol/extras.ts';
import type { InheritableSet, KeptSamples } from '../protocol/kept-samples.ts';

export const ROUTE = { from: textAt, to: textAt, type: textAt };
const ANSWER = oneOf('yes', 'no', 'unknown');
const FINDINGS = listOf(members({ code: textAt, path: textAt, message: textAt })) as Shape<
  Finding[]
>;
const EVIDENCE = members({ status: textAt, findings: FINDINGS });
const SCHEMAS = listOf(
  members({
    direction: oneOf('sends', 'accepts'),
    type: textAt,
    schema: (value, pointer) => (typeof value === 'boolean' ? value : members({})(value, pointer)),
  }),
) as Shape<VersionSchema[]>;

export const ROW_EVIDENCE = members({
  answer: ANSWER,
  reason: textAt,
  owners: optional(
    listOf(members({ agent: textAt, team: optional(textAt), contact: optional(textAt) })),
  ),
  routes: listOf(
    members({ ...ROUTE, answer: ANSWER, tested: EVIDENCE, proved: EVIDENCE, observed: EVIDENCE }),
  ),
}) as Shape<RowEvidence>;

const RULES: Shape<ConversationRule[]> = (value) => {
  const rules = value as ConversationRule[];
  checkConversationRules(rules);
  return rules;
};

export const VERSION_EXTRAS = members({
  conversations: optional(RULES),
  schemas: optional(SCHEMAS),
  waivers: optional((value, pointer) =>
    checkWaivers(listOf(objectAt)(value, pointer) as unknown as Waiver[]),
  ),
});

export const LIVE_CONTRACTS: Shape<LiveContracts> = members({
  pacts: listOf(
    members({
      consumer: nameAt,
      provider: nameAt,
      versions: listOf(nameAt),
      content: nameAt,
      pact: objectAt,
    }),
  ),
  schemas: listOf(members({ agent: nameAt, version: nameAt, schemas: SCHEMAS })),
  conversations: optional(listOf(members({ agent: nameAt, version: nameAt, rules: RULES }))),
});

const REJECTION = members({ count: countAt, findings: FINDINGS });

const SAMPLE_SET = {
  type: textAt,
  states: listOf(members({ name: textAt })),
  made: countAt,
  isIncomplete: optional(flagAt),
  faults: REJECTION,
  kept: listOf(members({ count: countAt, messages: listOf(members({})) })),
};

export const INHERITABLE_SETS = members({
  sets: listOf(
    members({
      ...SAMPLE_SET,
      origin: members({ run: textAt, madeAt: textAt, fingerprint: textAt }),
      rejections: (value, pointer) =>
        mapValues(objectAt(value, pointer), (each) => listOf(REJECTION)(each, pointer)),
    }),
  ),
}) as unknown as Shape<{ sets: InheritableSet[] }>;

export const KEPT_SAMPLES = members({
  senders: listOf(
    members({
      sender: nameAt,
      version: nameAt,
      isLive: flagAt,
      withheld: optional(listOf(textAt)),
      sets: listOf(members({ id: countAt, ...SAMPLE_SET })),
    }),
  ),
}) as Shape<KeptSamples>;
