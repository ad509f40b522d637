import type { StandardSchemaV1 } from '@standard-schema/spec';
import { atRoot } from '../../model/finding.ts';
import { checkerOf } from '../../schema/checker.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { isComposite, isObject } from '../../support/json.ts';
import { pointerKeys } from '../../support/pointer.ts';
import { explainRefusal } from '../explain-refusal.ts';
import { valueHider } from '../hide-values.ts';
import { schemaMessage } from '../schema-message.ts';
import type { Message } from '../types.ts';
import { ProgramFailure } from './program-failure.ts';
import type { Verdict } from './program.ts';

/** Pydantic's paths also name the members of unions, which are no part of a message. */
function keysIn(body: unknown, path: unknown): PropertyKey[] {
  const steps: unknown[] = Array.isArray(path)
    ? path
    : typeof path === 'string'
      ? pointerKeys(path)
      : [];
  let value = body;
  return steps.flatMap((step) => {
    const key = Array.isArray(value) ? Number(step) : String(step);
    if (!isComposite(value) || !Object.hasOwn(value as object, key)) return [];
    value = Reflect.get(value as object, key);
    return [key];
  });
}

function issuesOf(errors: unknown, body: unknown): StandardSchemaV1.Issue[] {
  const given = Array.isArray(errors) ? errors.filter(isObject) : [];
  return (given.length > 0 ? given : [{}]).map(({ path, message }: Record<string, unknown>) => ({
    path: keysIn(body, path),
    message: typeof message === 'string' ? message : 'its validator rejects it',
  }));
}

/** A message whose schema is `expected`, and whose own code is what gives these verdicts. */
export function programMessage(
  type: string,
  expected: MessageSchema,
  judge: (body: unknown) => Promise<Verdict>,
): Message {
  const checker = checkerOf(expected);
  const receive: Message['receive'] = async (body, options = {}) => {
    const verdict = await judge(body);
    if (verdict.outcome === 'rejected') {
      const issues = issuesOf(verdict.errors, body);
      return { ok: false, findings: explainRefusal(checker, body, issues, options) };
    }
    const findings = checker.check(body, options);
    if (verdict.outcome === 'accepted') {
      return findings.length === 0 ? { ok: true, value: body } : { ok: false, findings };
    }
    const cause = new ProgramFailure(typeof verdict.error === 'string' ? verdict.error : 'failed');
    const hide = options.values ? String : valueHider(body, checker.root);
    const lines = [cause.message, ...cause.trace].map((line) => hide(line));
    const failure = atRoot(
      'handler-failed',
      `makes the code of ${options.reader ?? 'the receiver'} fail: ${lines.join('\n')}`,
      'Handle such messages, or narrow the contract.',
    );
    return { ok: false, findings: [...findings, failure], cause };
  };
  return { ...schemaMessage(type, expected), receive };
}
