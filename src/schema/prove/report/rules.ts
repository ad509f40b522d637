import type { Finding } from '../../../model/finding.ts';
import { pathOfRule, ruleKey } from '../../rules/rules.ts';
import type { SchemaPair } from '../pair.ts';

/** The prover does not reason about rules: one is proved only where the sender has the same. */
export function unprovedRules({ sender, receiver }: SchemaPair): Finding[] {
  const promised = new Set(sender.party.rules?.map(ruleKey));
  return (receiver.ruled?.rules?.all ?? [])
    .filter((rule) => !promised.has(ruleKey(rule)))
    .map((unproved) => ({
      code: 'unproved-rule',
      severity: 'warning',
      path: pathOfRule(unproved),
      message: `is not proved to meet the rule \`${unproved.rule}\` of ${receiver.name}.`,
      fix: `Only samples can speak for it, unless ${sender.name} publishes the same rule.`,
      rule: unproved.rule,
    }));
}
