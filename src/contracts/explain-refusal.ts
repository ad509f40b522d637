import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isFieldName } from '../support/field-name.ts';
import type { Finding } from '../model/finding.ts';
import { isWithin, pointerOf, valueAt } from '../support/pointer.ts';
import type { Checker, CheckOptions } from '../schema/checker.ts';
import { MergedSchema } from '../schema/diagnosis/merged-schema.ts';
import { show } from '../schema/diagnosis/fault.ts';
import { valueHider } from './hide-values.ts';

const MAX_ISSUES = 100;

const keysOf = ({ path = [] }: StandardSchemaV1.Issue): PropertyKey[] =>
  Array.from(path, (step) => (typeof step === 'object' ? step.key : step));

/** The path with `*` for indices and for keys that are data. */
function groupOf(keys: PropertyKey[], { root }: Checker): string {
  let demands = MergedSchema.NONE.and(root);
  const general = keys.map((step) => {
    const [outer, key] = [demands, String(step)];
    demands = typeof step === 'number' ? outer.ofItem(step) : outer.ofKey(key);
    if (outer.fields.has(key)) return key;
    // Within a union, only its spelling tells what a key is.
    return typeof step !== 'number' && demands === MergedSchema.NONE && isFieldName(key, [key])
      ? key
      : '*';
  });
  return pointerOf(general);
}

/** A Date or a bigint, say, which the library may take though no JSON Schema does. */
function isBeyondJson(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  return !Array.isArray(value) && Object.prototype.toString.call(value) !== '[object Object]';
}

/**
 * Why a library refused `body`. The shared diagnosis explains all that the exported schema can see,
 * and the library's own issues the rest.
 */
export function explainRefusal(
  checker: Checker,
  body: unknown,
  issues: readonly StandardSchemaV1.Issue[],
  options: CheckOptions = {},
): Finding[] {
  const located = issues.slice(0, MAX_ISSUES).map((issue) => {
    const keys = keysOf(issue);
    return { issue, keys, path: pointerOf(keys) };
  });
  const diagnosed = checker
    .check(body, options)
    .filter(
      ({ path }) =>
        !isBeyondJson(valueAt(body, path)) || located.some((each) => each.path === path),
    );
  // What the schema refuses only because of a mask is no rule of the library's own.
  const ofMasks = options.masked?.length ? checker.check(body, { ...options, masked: [] }) : [];
  // A field that was renamed is reported at its wrong name, which stands beside the missing one.
  const isExplained = (path: string, issue: StandardSchemaV1.Issue): boolean =>
    [...diagnosed, ...ofMasks].some((finding) => {
      if ('code' in issue && issue.code === 'custom') return finding.path === path;
      if (finding.code === 'wrapped-fields') return true;
      const isRename = /^(lookalike|renamed)-field$/.test(finding.code);
      const parent = finding.path.replace(/\/[^/]*$/, '');
      if (isRename && isWithin(path, parent) && valueAt(body, path) === undefined) return true;
      return isWithin(path, finding.path) || isWithin(finding.path, path);
    });
  const unexplained = located.filter(({ path, issue }) => !isExplained(path, issue));
  if (unexplained.length === 0) return diagnosed;

  const hide = options.values ? String : valueHider(body, checker.root);
  const reported = unexplained.map(({ issue, keys, path }): Finding => {
    const group = groupOf(keys, checker);
    const value = valueAt(body, path);
    return {
      code: 'refinement',
      severity: 'error',
      path,
      message: `breaks a rule of the contract: ${hide(issue.message).replace(/\.$/, '')}.`,
      fix: 'Send a value that meets that rule.',
      ...(group !== path && { group }),
      ...(options.values && value !== undefined && { actual: show(value) }),
    };
  });
  return [...diagnosed, ...reported];
}
