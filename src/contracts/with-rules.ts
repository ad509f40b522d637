import { type Finding, isError } from '../model/finding.ts';
import type { Rule } from '../model/rule.ts';
import { type CheckOptions, checkerOf, withBrokenRules } from '../schema/checker.ts';
import { schemaNotes } from '../schema/extension.ts';
import { resolveSchema } from '../schema/resolve.ts';
import type { RequestSchema } from '../schema/rules/inspect.ts';
import { compileRule, compileRules, type RuleSet } from '../schema/rules/rules.ts';
import type { MessageSchema } from '../schema/types.ts';
import { andThen, once } from '../support/eventually.ts';
import { InputError } from '../support/input-error.ts';
import { obtain } from '../support/lists.ts';
import { asWritten } from './as-written.ts';
import type { Message, Parsed } from './types.ts';
import { rulesOfVersions, UPGRADE, upgradeFailed } from './version-schemas.ts';

/** Why a rule does not fit a schema, if it does not. */
export function misfitOf(
  rule: Rule,
  { schema }: MessageSchema,
  request: RequestSchema,
): InputError | undefined {
  try {
    compileRule(rule, resolveSchema(schema), request);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** The versions of a message, with the current one first. One without versions has `undefined`. */
export const versionsOf = ({ current, versions }: Message): (string | undefined)[] => [
  ...new Set([current, ...versions]),
];

/** A schema with more rules. One that it has already stands once, with the newer words. */
export function withMoreRules(schema: MessageSchema, more: readonly Rule[]): MessageSchema {
  const all = new Map([...(schema.rules ?? []), ...more].map((each) => [each.rule, each]));
  return { ...schema, ...schemaNotes({ rules: [...all.values()] }) };
}

/** What one version accepts or sends, with those of the rules that fit it. */
interface RuledVersion {
  schema: MessageSchema;
  fitting: Rule[];
  own: RuleSet;
}

type RuledVersions = (version?: string) => RuledVersion;

function ruledVersions(schemaOf: Message['accepted'], rules: readonly Rule[]): RuledVersions {
  const known = new Map<string | undefined, RuledVersion>();
  return (version) =>
    obtain(known, version, () => {
      const plain = schemaOf(version);
      const fitting = rules.filter((rule) => !misfitOf(rule, plain, 'unknown'));
      const own = compileRules(fitting, resolveSchema(plain.schema));
      return { schema: withMoreRules(plain, fitting), fitting, own };
    });
}

function withRuleFindings(parsed: Parsed, judge: (found: Finding[]) => Finding[]): Parsed {
  const findings = judge(parsed.ok ? [] : parsed.findings);
  return findings.some(isError) ? { ...parsed, ok: false, findings } : parsed;
}

/**
 * `message`, held to rules as it is on the wire. Each rule holds for every version that has the
 * fields which it reads. Of any other version, it holds for the upgrade.
 */
export function withRules(message: Message, rules: readonly Rule[]): Message {
  if (rules.length === 0) return message;
  const { current } = message;

  const input = ruledVersions((version) => message.accepted(version), rules);
  const output = ruledVersions((version) => message.sent(version), rules);

  const ofUpgrade = new Map(
    message.versions.flatMap((version) => {
      const lacking = input(current).fitting.filter(
        (rule) => !input(version).fitting.includes(rule),
      );
      const root = checkerOf(message.accepted(current)).root;
      return lacking.length > 0 ? [[version, compileRules(lacking, root)] as const] : [];
    }),
  );

  function whole(side: 'accepted' | 'sent', of: RuledVersions): () => MessageSchema {
    return once(() => {
      if (current === undefined) return of().schema;
      const { rules: _, losses = [], ...union } = message[side]();
      const lost = side === 'accepted' && ofUpgrade.size > 0 ? [UPGRADE] : [];
      const all = rulesOfVersions(message, (version) => of(version).schema);
      return { ...union, ...schemaNotes({ losses: [...losses, ...lost], rules: all }) };
    });
  }
  const [accepted, sent] = [whole('accepted', input), whole('sent', output)];

  function judged(
    parsed: Parsed,
    body: unknown,
    of: RuledVersions,
    options?: CheckOptions,
  ): Parsed {
    const version = message.versionOf(body);
    if (version === undefined && current !== undefined) return parsed;
    const [{ own }, written] = [of(version), asWritten(body)];
    const isPlain = !options?.masked && !options?.unchecked;
    if (isPlain && own.holds(written, options?.request?.body)) return parsed;
    return withRuleFindings(parsed, (found) => withBrokenRules(found, own, written, options));
  }

  function upgraded(parsed: Parsed, version = '', options?: CheckOptions): Parsed {
    const lacking = ofUpgrade.get(version);
    if (!lacking || !parsed.ok) return parsed;
    // A mask moves with its value, so nothing is known of an upgrade that met one.
    if (options?.masked?.length || options?.unchecked?.length) return parsed;
    const findings = lacking
      .judge(asWritten(parsed.value), options)
      .findings.map((each) => upgradeFailed(version, `gives a message that ${each.message}`));
    return findings.length > 0 ? { ok: false, findings } : parsed;
  }

  return {
    ...message,
    accepted: (version) => (version === undefined ? accepted() : input(version).schema),
    sent: (version) => (version === undefined ? sent() : output(version).schema),
    receive: (body, options) =>
      andThen(message.receive(body, options), (parsed) =>
        judged(upgraded(parsed, message.versionOf(body), options), body, input, options),
      ),
    send: (body, options) =>
      andThen(message.send(body, options), (parsed) =>
        'value' in parsed
          ? judged(parsed, parsed.value, output, options)
          : judged(parsed, body, input, options),
      ),
  };
}
