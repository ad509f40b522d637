import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { NotLiftable } from './not-liftable.ts';
import { obtain } from '../../../support/lists.ts';

export interface PactMatcher extends JsonObject {
  match: string;
}

export interface MatchingRule {
  matchers: PactMatcher[];
  isOr: boolean;
}

/** Matching rules by path, one step a level. */
export interface RuleTree {
  rule?: MatchingRule;
  named: Map<string, RuleTree>;
  anyIndex?: RuleTree;
  anyKey?: RuleTree;
}

const STEP = /\.(\*)|\[(\*)\]|\[(\d+)\]|\['([^']+)'\]|\.([\p{L}\p{N}_:#@-]+)/guy;
const IMPLIED = { regex: 'regex', min: 'type', max: 'type', timestamp: 'timestamp', date: 'date' };

function readMatcher(value: Json): PactMatcher {
  if (isObject(value)) {
    const match = value.match ?? Object.entries(IMPLIED).find(([key]) => key in value)?.[1];
    if (typeof match === 'string') return { ...value, match };
  }
  throw new NotLiftable('it has a matching rule of no known kind');
}

/** V2 has one matcher for a path; later versions have a list. */
export function readRule(value: Json | undefined): MatchingRule {
  const listed = isObject(value) ? (value.matchers ?? [value]) : value;
  if (!Array.isArray(listed) || listed.length === 0) {
    throw new NotLiftable('it has a matching rule without matchers');
  }
  return { matchers: listed.map(readMatcher), isOr: isObject(value) && value.combine === 'OR' };
}

const emptyTree = (): RuleTree => ({ named: new Map() });

function placeOf(root: RuleTree, path: string): RuleTree {
  const steps = path.startsWith('$') ? path.slice(1) : `.${path}`;
  let [tree, read] = [root, 0];
  for (const [step, anyKey, anyIndex, index, quoted, plain] of steps.matchAll(STEP)) {
    read += step.length;
    if (anyKey) tree = tree.anyKey ??= emptyTree();
    else if (anyIndex) tree = tree.anyIndex ??= emptyTree();
    else tree = obtain(tree.named, index ?? quoted ?? plain ?? '', emptyTree);
  }
  if (read < steps.length) throw new NotLiftable(`its rule path ${path} cannot be read`);
  return tree;
}

export function ruleTree(rulesByPath: Json | undefined): RuleTree {
  const root = emptyTree();
  for (const [path, rule] of Object.entries(isObject(rulesByPath) ? rulesByPath : {})) {
    placeOf(root, path).rule = readRule(rule);
  }
  return root;
}

/** The rules for the body. V2 marks them by path; later versions by one of three names. */
export function bodyRules(matchingRules: JsonObject): RuleTree {
  const flat = Object.entries(matchingRules)
    .filter(([path]) => /^\$\.body(?![^.[])/.test(path))
    .map(([path, rule]) => [path.replace('$.body', '$'), rule]);
  const { body, content, contents } = matchingRules;
  return ruleTree(body ?? content ?? contents ?? (Object.fromEntries(flat) as JsonObject));
}
