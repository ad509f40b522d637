// Turns what an agent sent in one run into the replies and findings that `verify` judges.

import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { ConversationFinding } from '../../checks/conversation/check-conversations.ts';
import type { VerifyCase } from '../../checks/verify/case.ts';
import { errorsIn } from '../../checks/verify/senders/outage.ts';
import type { SenderReply } from '../../checks/verify/senders/sender.ts';
import { explainRefusal } from '../../contracts/explain-refusal.ts';
import { atRoot, type Finding, isError } from '../../model/finding.ts';
import { checkerOf } from '../../schema/checker.ts';
import { isObject } from '../../support/json.ts';
import { lastKeyOf, valueAt } from '../../support/pointer.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import type { AgentRun, SentMessage } from './agent-run.ts';
import type { Outlet } from './types.ts';

const breaksSchema = async ({ outlet, body, text }: SentMessage): Promise<boolean> =>
  text !== undefined || (await outlet.expected?.receive(body))?.ok === false;

/** Whether the run holds a fault that gets a finding of its own, and so explains a framework's error. */
export async function hasFault({ sent, unknownTools }: AgentRun): Promise<boolean> {
  const faults = await Promise.all(sent.map(async (each) => each.refusal ?? breaksSchema(each)));
  return unknownTools.size > 0 || faults.some(Boolean);
}

/** Why a parser refused what its schema allows. Some frameworks keep the library's issues. */
function refusalFindings({ outlet, body, refusal }: SentMessage): Finding[] {
  const issues = errorsIn(refusal?.error).find((each) => Array.isArray(each.issues))?.issues;
  const checker = checkerOf(outlet.expected?.accepted() ?? { schema: true });
  const explained = explainRefusal(checker, body, (issues ?? []) as StandardSchemaV1.Issue[]);
  const message = `was refused by the parser of ${outlet.name}, for a rule that the framework does not show.`;
  const fix = `Give that schema in contracts to have the field named.`;
  return explained.length > 0 ? explained : [atRoot('refinement', message, fix)];
}

/**
 * In strict mode a model writes null for a field that it leaves out. Where a receiver requires the
 * field, the null is put back.
 */
function withNeededNulls({ body, inDoubt }: SentMessage, cases: readonly VerifyCase[]): unknown {
  if (!inDoubt) return body;
  const copy = structuredClone(body);
  for (const { code, path } of cases.flatMap(({ checker }) => checker?.check(body) ?? [])) {
    if (code !== 'missing-field' || !inDoubt.includes(path)) continue;
    const parent = valueAt(copy, path.slice(0, path.lastIndexOf('/')));
    if (isObject(parent)) parent[lastKeyOf(path)] = null;
  }
  return copy;
}

export async function replyOf(
  sent: SentMessage,
  cases: readonly VerifyCase[],
): Promise<SenderReply> {
  if (sent.text !== undefined) return { bytes: Buffer.from(sent.text) };
  if (sent.refusal && !(await breaksSchema(sent))) return { findings: refusalFindings(sent) };
  return { value: withNeededNulls(sent, cases) };
}

/** The faults of a run that lie in no message of a known type. */
export function runFindings(
  { unknownTools }: AgentRun,
  outlets: readonly Outlet[],
  ofConversation: readonly ConversationFinding[],
): Finding[] {
  const names = outlets.map(({ name }) => name);
  return [
    ...[...unknownTools].map((name) =>
      atRoot(
        'unknown-tool',
        `holds a call of ${shareableText(name)}, which the agent does not have.`,
        `Add that tool, or keep the model from calling it.${didYouMean(name, names)}`,
      ),
    ),
    ...ofConversation.filter(isError).map(({ code, severity, type, path, message, fix, rule }) => ({
      code,
      severity,
      path,
      fix,
      rule,
      message: `${path ? 'of' : 'holds a'} ${type} ${path ? '' : 'that '}${message}`,
    })),
  ];
}
