import { fromFileName } from '../../files/file-name.ts';
import { typeFromPath } from '../../record/http/routes.ts';
import { type ApiReference, type Operation, templateNames } from '../reference/types.ts';
import { obtain } from '../tally/place.ts';

/** What `record http` writes for a step of a path that has a digit. */
const MASK = ':id';

interface Step {
  text: string;
  /** Absent for a step without a parameter. */
  pattern: RegExp | undefined;
  /** Whether a recording could show it as the mask. */
  isMaskable: boolean;
}

interface Route {
  operation: Operation;
  steps: Step[];
}

const stepsOf = (path: string): string[] => path.split('/').filter(Boolean).map(fromFileName);

function toStep(text: string): Step {
  const literals = text.split(/\{[^{}]*\}/).map((part) => part.replace(/[$()*+.?[-^{|}]/g, '\\$&'));
  const pattern = literals.length > 1 ? new RegExp(`^${literals.join('(.+?)')}$`, 's') : undefined;
  return { text, pattern, isMaskable: !!pattern || typeFromPath('', `/${text}`) === ` /${MASK}` };
}

/** How closely a step fits, as a digit: OpenAPI puts what is spelled out before a parameter. */
function fit({ text, pattern, isMaskable }: Step, given: string): string {
  if (given === MASK) return pattern ? '2' : isMaskable ? '1' : '-';
  if (!pattern) return text === given ? '4' : '-';
  return pattern.test(given) ? (/^\{[^{}]*\}$/.test(text) ? '2' : '3') : '-';
}

export interface Match {
  operation: Operation;
  /** The values of the path's parameters. */
  values: Record<string, string>;
}

/** Finds the operation of a method and a path, with or without the path of its server before it. */
export class Router {
  /** The steps that the document spells out, which are therefore nobody's data. */
  readonly words = new Set([MASK]);
  readonly #routes = new Map<string, Route[]>();

  constructor({ operations, servers }: ApiReference, baseUrl: string | undefined) {
    for (const operation of operations) {
      const bases = [...(operation.servers ?? servers), baseUrl ?? ''];
      for (const prefix of new Set([
        '',
        ...bases.map((url) => url.replace(/^[^/]*\/\/[^/]*/, '')),
      ])) {
        const steps = stepsOf(prefix + operation.path).map(toStep);
        for (const { text } of steps) this.words.add(text);
        const key = `${operation.method} ${steps.length}`;
        obtain(this.#routes, key, () => []).push({ operation, steps });
      }
    }
  }

  /** Undefined also where a masked path fits two operations equally. */
  find(method: string, path: string): Match | undefined {
    const given = stepsOf(path);
    const [best, ...rest] = (this.#routes.get(`${method} ${given.length}`) ?? [])
      .map((route) => ({
        ...route,
        rank: route.steps.map((s, i) => fit(s, given[i] ?? '')).join(''),
      }))
      .filter(({ rank }) => !rank.includes('-'))
      .toSorted((a, b) => b.rank.localeCompare(a.rank));
    const hasRival = rest.some((r) => r.rank === best?.rank && r.operation !== best.operation);
    if (!best || (hasRival && given.includes(MASK))) return undefined;
    const values = best.steps.flatMap(({ text, pattern }, index) => {
      const found = pattern?.exec(given[index] ?? '') ?? [];
      return templateNames(text).map((name, position) => [name, found[position + 1] ?? '']);
    });
    return { operation: best.operation, values: Object.fromEntries(values) as Match['values'] };
  }
}
