// CEL's library has the syntax and the standard functions. The operators are ours, since it has no
// mixed numbers, no times in text, no budget and no way to say that a mask hides the answer.
import type { ASTNode } from '@marcbachmann/cel-js';
import { isObject } from '../../support/json.ts';
import { cel, findFunction, patternTest } from './functions.ts';
import { ARITHMETIC, equal, isIn, isNearlyEqual, order, type Truth } from './operators.ts';
import { type Call, callOf, isLoop, sourceOf } from './syntax.ts';
import { Hidden, HIDDEN, lacking, misuse, NoValue, spend } from './values.ts';
import { exactValue, isNumeric } from '../../support/numerals.ts';

/** The values of the variables in scope, in the order of their names: first `self` and `request`. */
type Variables = unknown[];
/** Gives undefined only for an optional that has no value, such as `self.?absent`. */
type Evaluate = (variables: Variables) => unknown;

const not = (value: unknown): Truth => (typeof value === 'boolean' ? !value : misuse('!', value));

const orElse = (value: unknown, absent: unknown): unknown => (value === undefined ? absent : value);

function field(holder: unknown, key: string): unknown {
  if (holder instanceof NoValue) return holder instanceof Hidden ? HIDDEN : holder;
  return isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

function member(holder: unknown, key: unknown): unknown {
  if (key instanceof NoValue) return lacking([holder, key]);
  if (Array.isArray(holder)) return typeof key === 'number' ? holder[key] : undefined;
  return typeof key === 'object' ? lacking([holder]) : field(holder, key as string);
}

/**
 * The result of `&&` or `||` so far, where no operand has decided it. A hidden value outranks an
 * error, and that a boolean.
 */
function unsettled(sofar: Truth, next: unknown): Truth {
  if (typeof next === 'boolean' || sofar === HIDDEN) return sofar;
  if (next instanceof Hidden) return HIDDEN;
  return typeof sofar === 'boolean' ? misuse('a condition', next) : sofar;
}

/** Whether CEL takes it for an int. Of two of those, a quotient has no fraction. */
function isInt(node: ASTNode): boolean {
  if (node.op === 'value') return typeof node.args === 'bigint';
  if (node.op === '-_') return isInt(node.args);
  if (node.op in ARITHMETIC) return (node.args as ASTNode[]).every(isInt);
  if (node.op !== 'call' && node.op !== 'rcall') return false;
  const { name, operands } = callOf(node);
  return findFunction(name, operands.length)?.returns === 'int';
}

const isComputed = (node: ASTNode): boolean =>
  node.op in ARITHMETIC || ((node.op === 'call' || node.op === 'rcall') && node.args[0] === 'sum');

function compileLoop({ name, operands }: Call, scope: readonly string[]): Evaluate {
  const [range, variable, ...steps] = operands as [ASTNode, ASTNode, ...ASTNode[]];
  const ofRange = compile(range, scope);
  const [first, second] = steps.map((step) => compile(step, [...scope, variable.args as string]));
  const [test, transform] = name === '.map' && !second ? [undefined, first] : [first, second];
  const slot = scope.length;
  const cost = 1 + steps.map(sourceOf).join('').length / 4;
  const isQuantifier = name === '.all' || name === '.exists';
  const settling = name === '.exists';
  return (variables) => {
    const all = ofRange(variables);
    if (typeof all !== 'object' || all === null || all instanceof NoValue) {
      return misuse(`${name.slice(1)}()`, all);
    }
    const items: unknown[] = Array.isArray(all) ? all : Object.keys(all);
    if (items !== all) spend(items.length * 4);
    let truth: Truth = !settling;
    const kept: unknown[] = [];
    for (const item of items) {
      spend(cost);
      variables[slot] = item;
      const passes = test ? test(variables) : true;
      if (isQuantifier) {
        if (passes === settling) return settling;
        truth = unsettled(truth, passes);
      } else if (passes === true) {
        const value = transform ? transform(variables) : item;
        if (value instanceof NoValue && !(value instanceof Hidden)) return value;
        kept.push(value);
      } else if (passes !== false) return misuse('a condition', passes);
    }
    return isQuantifier ? truth : name === '.exists_one' ? kept.length === 1 : kept;
  };
}

/** As in Kubernetes, null counts as absent: Python writes it for each optional field. */
function isPresent(value: unknown): Truth {
  if (value instanceof Hidden) return value.mask !== undefined || HIDDEN;
  return value instanceof NoValue ? value : value !== undefined && value !== null;
}

function compileCall(call: Call, scope: readonly string[]): Evaluate {
  if (isLoop(call)) return compileLoop(call, scope);
  const { name, operands } = call;
  const [first, second, third] = operands as [ASTNode, ASTNode, ASTNode];
  if (name === 'cel.bind') {
    const [value, body] = [
      compile(second, scope),
      compile(third, [...scope, first.args as string]),
    ];
    return (variables) => {
      variables[scope.length] = value(variables);
      return body(variables);
    };
  }
  const subject = compile(first, scope, name === 'has');
  if (name === 'has' || name === '.hasValue') return (variables) => isPresent(subject(variables));
  if (name === '.orValue') {
    const fallback = compile(second, scope);
    return (variables) => subject(variables) ?? fallback(variables);
  }
  const isMatch = name === '.matches' || name === 'matches';
  const apply = isMatch
    ? patternTest(second.args as string)
    : findFunction(name, operands.length)!.apply;
  if (isMatch || !second) {
    if (first.op !== 'value') return (variables) => apply(subject(variables));
    const constant = apply(subject([]));
    return () => constant;
  }
  if (!third) {
    const other = compile(second, scope);
    return (variables) => apply(subject(variables), other(variables));
  }
  const others = operands.slice(1).map((operand) => compile(operand, scope));
  return (variables) => apply(subject(variables), ...others.map((other) => other(variables)));
}

const isOptional = (node: ASTNode): boolean =>
  node.op === '.?' ||
  node.op === '[?]' ||
  ((node.op === '.' || node.op === '[]') && isOptional(node.args[0]));

/** `node` must have passed `inspect`. With `mayLack`, a field that is absent is no error. */
export function compile(node: ASTNode, scope: readonly string[], mayLack = false): Evaluate {
  const inner = (child: ASTNode): Evaluate => compile(child, scope);
  switch (node.op) {
    case 'value': {
      const isNumber = node.args !== null && /bigint|object/.test(typeof node.args);
      const value = isNumber ? exactValue(String(node.args)) : node.args;
      return () => value;
    }
    case 'id': {
      const slot = scope.lastIndexOf(node.args);
      if (slot >= 0) return (variables) => variables[slot];
      const type: unknown = cel().evaluate(node.args);
      return () => type;
    }
    case '.':
    case '.?':
    case '[]':
    case '[?]': {
      const [holder, key] = [compile(node.args[0], scope, mayLack), node.args[1]];
      const absent =
        mayLack || isOptional(node) ? undefined : new NoValue(`${sourceOf(node)} is missing`);
      if (typeof key !== 'string') {
        const ofKey = inner(key);
        return (variables) => orElse(member(holder(variables), ofKey(variables)), absent);
      }
      const slot = node.args[0].op === 'id' ? scope.lastIndexOf(node.args[0].args) : -1;
      return slot < 0
        ? (variables) => orElse(field(holder(variables), key), absent)
        : (variables) => orElse(field(variables[slot], key), absent);
    }
    case 'call':
    case 'rcall':
      return compileCall(callOf(node), scope);
    case 'list': {
      const items = node.args.map(inner);
      const list: Evaluate = (variables) => {
        const values = items.map((item) => item(variables));
        const lack = lacking(values);
        return lack && lack !== HIDDEN ? lack : values;
      };
      const constant = node.args.every(({ op }) => op === 'value') && list([]);
      return constant ? () => constant : list;
    }
    case 'map': {
      const entries = node.args.map((entry) => entry.map(inner));
      return (variables) => {
        const pairs = entries.map((entry) => entry.map((part) => part(variables)));
        return lacking(pairs.flat()) ?? Object.fromEntries(pairs as [string, unknown][]);
      };
    }
    case '!_': {
      const operand = inner(node.args);
      return (variables) => not(operand(variables));
    }
    case '-_': {
      const operand = inner(node.args);
      return (variables) => {
        const value = operand(variables);
        return isNumeric(value) ? -value : misuse('-', value);
      };
    }
    case '?:': {
      const [test, met, unmet] = node.args.map(inner) as [Evaluate, Evaluate, Evaluate];
      return (variables) => {
        const isMet = test(variables);
        if (typeof isMet !== 'boolean') return misuse('a condition', isMet);
        return isMet ? met(variables) : unmet(variables);
      };
    }
    default:
      return compileBinary(node, inner(node.args[0]), inner(node.args[1]));
  }
}

function compileBinary(node: ASTNode, left: Evaluate, right: Evaluate): Evaluate {
  const { op } = node;
  const isInexact = (node.args as ASTNode[]).some(isComputed);
  switch (op) {
    case '&&':
    case '||': {
      const settling = op === '||';
      return (variables) => {
        const first = left(variables);
        if (first === settling) return settling;
        const second = right(variables);
        return second === settling ? settling : unsettled(unsettled(!settling, first), second);
      };
    }
    case '==':
    case '!=': {
      const isEqual: Evaluate = (variables) => {
        const a = left(variables);
        const b = right(variables);
        return (isInexact && isNearlyEqual(a, b)) || equal(a, b);
      };
      return op === '==' ? isEqual : (variables) => not(isEqual(variables));
    }
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const [ifBelow, ifEqual] = [op.startsWith('<'), op.endsWith('=')];
      return (variables) => {
        const a = left(variables);
        const b = right(variables);
        const place = isInexact && isNearlyEqual(a, b) ? 0 : order(a, b);
        if (typeof place !== 'number') return place;
        return place === 0 ? ifEqual : ifBelow ? place < 0 : place > 0;
      };
    }
    case 'in':
      return (variables) => isIn(left(variables), right(variables));
    default: {
      const compute = ARITHMETIC[op as keyof typeof ARITHMETIC];
      const isWhole = op === '/' && isInt(node);
      return (variables) => {
        const result = compute(left(variables), right(variables));
        return isWhole && typeof result === 'number' ? Math.trunc(result) : result;
      };
    }
  }
}
