import type { Finding } from '../../model/finding.ts';
import { sum } from '../../support/lists.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { gapOfUnread } from '../../traffic/gap.ts';
import type { LogMappings } from '../../traffic/sources/log-mapping.ts';
import type { Traffic } from '../../traffic/sources/source.ts';
import { unreadableFindings } from '../recorded.ts';
import { LIMITS_IN_WORDS } from './budget.ts';
import type { InferredRoute } from './inference.ts';
import type { MinedConversationRule } from './mine/conversation-rules.ts';
import type { SchemaStyle } from './to-schema.ts';
import { resultType, routeKey } from '../../model/route.ts';

export interface InferOptions extends Partial<SchemaStyle> {
  /** How to read a log that is not in the traffic format. */
  mapping?: LogMappings;
  /** The agent that each name in the traffic stands for, such as the one that serves a tool. */
  names?: Record<string, string> | undefined;
  /** Also proposes rules and conversation rules. */
  rules?: boolean | undefined;
}

export interface InferReport {
  /** Whether there were messages, and every line was one. */
  ok: boolean;
  messages: number;
  unreadable: number;
  routes: InferredRoute[];
  /** Where rules were asked for. */
  conversations?: MinedConversationRule[];
  findings: Finding[];
}

const LIMIT_MET: Finding = {
  code: 'inference-limit',
  severity: 'warning',
  path: '',
  message: `The traffic has more than the limit of ${LIMITS_IN_WORDS}, so some places accept anything.`,
  fix: 'Infer fewer routes at a time, or write the schemas of those places by hand.',
};

/** A schema for each route of the recordings, which accepts all of that route's traffic. */
export async function infer(traffic: Traffic, options: InferOptions = {}): Promise<InferReport> {
  refuseUnknownOptions('infer', options, ['mapping', 'names', 'open', 'counts', 'values', 'rules']);
  const { mapping, open = false, counts = true, values } = options;
  // Loaded late, so that importing lint or diff does not pay for them.
  const { forEachMessage } = await import('../../traffic/sources/read-messages.ts');
  const { Inference } = await import('./inference.ts');
  const inference = new Inference();
  const mining = options.rules ? new (await import('./mine/mining.ts')).Mining() : undefined;
  const empties = new Map<string, number>();
  const names = new Map(Object.entries(options.names ?? {}));
  const named = (name: string): string => names.get(name) ?? name;
  const unreadable = await forEachMessage(traffic, mapping, (recorded) => {
    if (gapOfUnread(recorded)) return;
    const message =
      names.size > 0
        ? { ...recorded, from: named(recorded.from), to: named(recorded.to) }
        : recorded;
    if (message.body === '' && message.type.endsWith(resultType(''))) {
      const key = routeKey(message);
      empties.set(key, (empties.get(key) ?? 0) + 1);
    }
    mining?.add(message);
    inference.add(message);
  });
  // A reply that is always empty, as a webhook's is, only acknowledges a message.
  const routes = inference
    .finish({ open, counts, values })
    .filter((route) => (empties.get(routeKey(route)) ?? 0) < route.messages);
  const mined = mining?.finish(routes);
  const findings: Finding[] = [...unreadableFindings(unreadable), ...(mined?.findings ?? [])];
  if (inference.budget.isExceeded) findings.push({ ...LIMIT_MET });
  return {
    ok: routes.length > 0 && unreadable.count === 0,
    messages: sum(routes, (route) => route.messages),
    unreadable: unreadable.count,
    routes: mined?.routes ?? routes,
    ...(mined && { conversations: mined.conversations }),
    findings,
  };
}
