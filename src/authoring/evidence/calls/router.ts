import { fromFileName } from '../../../support/files/file-name.ts';
import { obtain } from '../../../support/lists.ts';
import { typeFromPath } from '../../../checks/record/http/routes.ts';
import { serverPath } from '../reference/reading.ts';
import { type ApiReference, type Operation, templateNames } from '../reference/types.ts';
import { escapePattern } from '../../../schema/pattern.ts';

/** What `record http` writes for a step of a path that has a digit. */
const MASK = ':id';

/** One step of the documented paths, with the steps that may follow it. */
interface PathStep {
  text: string;
  /** Absent for a step without a parameter. */
  pattern: RegExp | undefined;
  /** Whether a recording could show it as the mask. */
  isMaskable: boolean;
  next: Map<string, PathStep>;
  /** Those of `next` that are maskable, and so may fit other text than their own. */
  loose: PathStep[];
  /** The operations whose path ends here. */
  operations: Set<Operation>;
}

const stepsOf = (path: string): string[] => path.split('/').filter(Boolean).map(fromFileName);

function toStep(text: string): PathStep {
  const literals = text.split(/\{[^{}]*\}/).map(escapePattern);
  const pattern = literals.length > 1 ? new RegExp(`^${literals.join('(.+?)')}$`, 's') : undefined;
  const isMaskable = !!pattern || typeFromPath('', `/${text}`) === ` /${MASK}`;
  return { text, pattern, isMaskable, next: new Map(), loose: [], operations: new Set() };
}

/**
 * How closely a step fits, or `-` if not at all. OpenAPI puts what is spelled out before a parameter:
 * 4 is the same text, 3 fits `{id}.json`, 2 fits `{id}`, and 1 is a mask that may hide the text.
 */
function fit({ text, pattern, isMaskable }: PathStep, given: string): string {
  if (given === MASK) return pattern ? '2' : isMaskable ? '1' : '-';
  if (!pattern) return text === given ? '4' : '-';
  return pattern.test(given) ? (/^\{[^{}]*\}$/.test(text) ? '2' : '3') : '-';
}

interface FittingOperation {
  operation: Operation;
  /** A digit for each step. */
  rank: string;
}

/** The operations below `step` that the `given` steps fit. */
function fittings(step: PathStep, given: readonly string[], rank = ''): FittingOperation[] {
  const text = given[rank.length];
  if (text === undefined) return [...step.operations].map((operation) => ({ operation, rank }));
  const spelled = step.next.get(text);
  const found: FittingOperation[] = [];
  for (const next of spelled && !spelled.isMaskable ? [spelled, ...step.loose] : step.loose) {
    const digit = fit(next, text);
    if (digit !== '-') found.push(...fittings(next, given, rank + digit));
  }
  return found;
}

/** The values that a path of an operation gives to its parameters. */
export function pathValues(operation: Operation, path: string): [name: string, value: string][] {
  const documented = stepsOf(operation.path);
  const given = stepsOf(path).slice(-documented.length);
  return documented.flatMap((text, index) => {
    const found = toStep(text).pattern?.exec(given[index] ?? '');
    return templateNames(text).map((name, at): [string, string] => [name, found?.[at + 1] ?? '']);
  });
}

/** Finds the operation of a method and a path, with or without the path of its server before it. */
export class Router {
  /** The steps that the document spells out, which are therefore nobody's data. */
  readonly words = new Set([MASK]);
  readonly #root = toStep('');

  constructor({ operations, servers }: ApiReference, baseUrl: string | undefined) {
    for (const operation of operations) {
      const { method, path } = operation;
      for (const url of new Set(['', ...(operation.servers ?? servers), baseUrl ?? ''])) {
        const texts = [method, ...stepsOf(serverPath(url) + path)];
        const last = texts.reduce((step, text) => this.#after(step, text), this.#root);
        last.operations.add(operation);
      }
    }
  }

  /** Undefined also where a masked path fits two operations equally. */
  find(method: string, path: string): Operation | undefined {
    const given = [method, ...stepsOf(path)];
    const [best, ...rest] = fittings(this.#root, given).sort((a, b) =>
      b.rank.localeCompare(a.rank),
    );
    const hasRival = rest.some((r) => r.rank === best?.rank && r.operation !== best.operation);
    return hasRival && given.includes(MASK) ? undefined : best?.operation;
  }

  #after({ next, loose }: PathStep, text: string): PathStep {
    return obtain(next, text, () => {
      const step = toStep(text);
      if (step.isMaskable) loose.push(step);
      this.words.add(text);
      return step;
    });
  }
}
