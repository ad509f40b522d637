import type { Rule } from '../model/rule.ts';
import { rulesAt } from '../schema/extension.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { RequestSchema } from '../schema/rules/inspect.ts';
import { InputError } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { refuseUnknownOptions } from '../support/options.ts';
import type { Parts } from './read-definition.ts';
import type { Message } from './types.ts';
import { misfitOf, versionsOf, withRules } from './with-rules.ts';
import { requestOf } from '../model/route.ts';

type RuleList = readonly (string | Rule)[];

/** A call's list is about its response, but for a rule that fits only its request. */
export type GivenRules = RuleList | { request?: RuleList; response?: RuleList };

/** What a rule may know of `request`, going by the type alone: only a reply has one. */
export const requestOfType = (type: string): RequestSchema =>
  requestOf({ type }) ? 'unknown' : 'none';

/** Why a rule fits no version of a message. */
function misfitIn(message: Message, rule: Rule, request: RequestSchema): InputError | undefined {
  const faults = versionsOf(message).map((each) => misfitOf(rule, message.accepted(each), request));
  return faults.includes(undefined) ? undefined : faults[0];
}

function withFittingRules(
  message: Message,
  rules: readonly Rule[],
  request: () => RequestSchema,
): Message {
  for (const rule of rules) {
    const fault = misfitIn(message, rule, request());
    if (fault) throw fault;
  }
  return withRules(message, rules);
}

/** The parts of a contract, held to its rules. Throws an InputError if one does not fit its schema. */
export function placeRules(parts: Parts, given: GivenRules | undefined): Parts {
  const { message, response } = parts;
  if (!response) {
    const rules = rulesAt(given, 'rules');
    return {
      ...parts,
      message: withFittingRules(message, rules, () => requestOfType(message.type)),
    };
  }
  const request = (): RequestSchema => resolveSchema(message.accepted().schema);
  let [ofRequest, ofResponse]: [Rule[], Rule[]] = [[], []];
  if (isObject(given)) {
    refuseUnknownOptions('rules', given, ['request', 'response']);
    ofRequest = rulesAt(given.request, 'rules.request');
    ofResponse = rulesAt(given.response, 'rules.response');
  } else {
    for (const rule of rulesAt(given, 'rules')) {
      const isOfRequest = misfitIn(response, rule, request()) && !misfitIn(message, rule, 'none');
      (isOfRequest ? ofRequest : ofResponse).push(rule);
    }
  }
  return {
    kind: 'call',
    message: withFittingRules(message, ofRequest, () => 'none'),
    response: withFittingRules(response, ofResponse, request),
  };
}
