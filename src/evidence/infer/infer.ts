import type { Finding } from '../../finding/finding.ts';
import { refuseUnknownOptions } from '../../finding/unknown-options.ts';
import type { LogMapping } from '../../traffic/read/log-mapping.ts';
import { forEachMessage } from '../../traffic/read/read-messages.ts';
import { Inference, type InferredRoute } from './inference.ts';
import type { SchemaStyle } from './to-schema.ts';

export interface InferOptions extends Partial<SchemaStyle> {
  /** How to read a log that is not in the traffic format. */
  mapping?: LogMapping;
}

export interface InferReport {
  /** Whether there were messages, and every line was one. */
  ok: boolean;
  messages: number;
  unreadable: number;
  routes: InferredRoute[];
  findings: Finding[];
}

/** A schema for each route of the recordings, which accepts all of that route's traffic. */
export async function infer(
  paths: string | readonly string[],
  options: InferOptions = {},
): Promise<InferReport> {
  refuseUnknownOptions('infer', options, ['mapping', 'open', 'counts']);
  const { mapping, open = false, counts = true } = options;
  const inference = new Inference();
  const unreadable = await forEachMessage([paths].flat(), mapping, (message) =>
    inference.add(message),
  );
  const routes = inference.finish({ open, counts });
  const findings = unreadable.first.map(({ file, line, reason }): Finding => ({
    code: 'unreadable-line',
    severity: 'warning',
    path: '',
    message: `${file}:${line} ${reason}.`,
    fix: 'Mend or remove the line, or give the log a mapping in the configuration.',
  }));
  return {
    ok: routes.length > 0 && unreadable.count === 0,
    messages: routes.reduce((sum, route) => sum + route.messages, 0),
    unreadable: unreadable.count,
    routes,
    findings,
  };
}
