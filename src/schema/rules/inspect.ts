import type { ASTNode } from '@marcbachmann/cel-js';
import { InputError, messageOf } from '../../support/input-error.ts';
import { childPointer } from '../../support/pointer.ts';
import { didYouMean, nearest } from '../../support/resemblance.ts';
import { declaredFields, withInPlace } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { findFunction, functionNames, patternTest } from './functions.ts';
import { type Call, callOf, isLoop, LOOPS, sourceOf, TYPE_NAMES } from './syntax.ts';
import { NoValue, renewBudget } from './values.ts';
import {
  type Places,
  type StaticType,
  BOOL,
  inCel,
  typeOfNodes,
  mayBe,
  typeNames,
  requireType,
  fieldOf,
  itemOf,
  refuseMisspeltValue,
  refuseMismatch,
} from './static-types.ts';

type Scope = ReadonlyMap<string, StaticType>;

const MACROS = [...LOOPS, 'has', '.orValue', '.hasValue', 'cel.bind'];

/** What people who think in JavaScript or Python write, and how CEL says it. */
const IN_CEL = new Map([
  ['len', 'size(VALUE)'],
  ['.length', 'size(VALUE)'],
  ['.includes', 'ITEM in LIST, or TEXT.contains(PART)'],
  ['.every', 'LIST.all(item, CONDITION)'],
  ['.some', 'LIST.exists(item, CONDITION)'],
  ['.any', 'LIST.exists(item, CONDITION)'],
  ['.toLowerCase', 'TEXT.lowerAscii()'],
  ['.lower', 'TEXT.lowerAscii()'],
  ['.toUpperCase', 'TEXT.upperAscii()'],
  ['.upper', 'TEXT.upperAscii()'],
  ['abs', 'math.abs(NUMBER)'],
  ['round', 'math.round(NUMBER)'],
  ['min', 'math.least(A, B)'],
  ['max', 'math.greatest(A, B)'],
]);

class Inspection {
  readonly places: Places = { self: [], request: [] };

  /** Of an expression whose whole value is used. */
  read(node: ASTNode, scope: Scope): StaticType {
    return this.#use(this.#visit(node, scope));
  }

  #use(known: StaticType): StaticType {
    if (known.place) this.places[known.place[0]].push(known.place[1]);
    return { ...known, place: undefined };
  }

  #visit(node: ASTNode, scope: Scope): StaticType {
    const read = (child: ASTNode): StaticType => this.read(child, scope);
    const condition = (child: ASTNode): void => requireType(child, read(child), 'bool');
    switch (node.op) {
      case 'value':
        if (node.args instanceof Uint8Array) throw new InputError('JSON has no bytes.');
        if (node.args === null) return { types: ['null'] };
        return { types: [typeof node.args === 'object' ? 'number' : inCel(typeof node.args)] };
      case 'id':
        return scope.get(node.args) ?? this.#unbound(node.args, scope);
      case '.':
      case '.?':
      case '[]':
      case '[?]':
        return this.#member(node.args[0], node.args[1], scope);
      case 'call':
      case 'rcall':
        return this.#call(callOf(node), scope);
      case 'list':
        node.args.forEach(read);
        return { types: ['list'] };
      case 'map':
        node.args.flat().forEach(read);
        return { types: ['map'] };
      case '!_':
        condition(node.args);
        return BOOL;
      case '-_':
        requireType(node.args, read(node.args), 'number');
        return { types: ['number'] };
      case '?:': {
        condition(node.args[0]);
        const [met, unmet] = [read(node.args[1]), read(node.args[2])];
        return { types: met.types && unmet.types && [...new Set([...met.types, ...unmet.types])] };
      }
      case '&&':
      case '||':
        node.args.forEach(condition);
        return BOOL;
      default:
        return this.#binary(node, read(node.args[0]), read(node.args[1]));
    }
  }

  #unbound(name: string, scope: Scope): StaticType {
    if (TYPE_NAMES.includes(name)) return {};
    if (name === 'request') throw new InputError('only the reply of a call has a request.');
    const fields = declaredFields(withInPlace(scope.get('self')?.nodes ?? []));
    const hint = fields.includes(name)
      ? ` Did you mean self.${name}?`
      : didYouMean(name, scope.keys());
    throw new InputError(`${name} is not known.${hint || ' The message is called self.'}`);
  }

  #member(of: ASTNode, key: string | ASTNode, scope: Scope): StaticType {
    const holder = this.#visit(of, scope);
    const name = typeof key === 'string' || key.op !== 'value' ? key : key.args;
    if (typeof name === 'string') {
      if (name === 'length' && !mayBe(holder, 'map'))
        throw new InputError(`${sourceOf(of)} has no field length. Write size(${sourceOf(of)}).`);
      requireType(of, holder, 'map');
      const place: StaticType['place'] = holder.place && [
        holder.place[0],
        childPointer(holder.place[1], name),
      ];
      return { ...fieldOf(holder, name, sourceOf(of)), place };
    }
    requireType(of, holder, 'list', 'map');
    this.read(key as ASTNode, scope);
    return itemOf(holder);
  }

  #binary(node: ASTNode, a: StaticType, b: StaticType): StaticType {
    const [left, right] = node.args as [ASTNode, ASTNode];
    if (node.op === '==' || node.op === '!=' || node.op === 'in') {
      refuseMisspeltValue(a, right);
      refuseMisspeltValue(b, left);
    }
    if (node.op === 'in') requireType(right, b, 'list', 'map');
    else if ('*/%'.includes(node.op)) {
      requireType(left, a, 'number');
      requireType(right, b, 'number');
      return { types: ['number'] };
    } else if (node.op === '+' || node.op === '-') {
      if (!a.types?.includes('duration') && !b.types?.includes('duration'))
        refuseMismatch(node, a, b);
      return typeNames(a) === 'number' || typeNames(b) === 'number' ? { types: ['number'] } : {};
    } else refuseMismatch(node, a, b);
    return BOOL;
  }

  #loop({ name, operands }: Call, scope: Scope): StaticType {
    const [of, variable, ...steps] = operands as [ASTNode, ASTNode, ...ASTNode[]];
    const range = this.#visit(of, scope);
    requireType(of, range, 'list', 'map');
    const item = itemOf(range);
    const inner = new Map(scope).set(variable.args as string, item);
    const results = steps.map((step) => this.read(step, inner));
    if (name !== '.map' || steps.length > 1) requireType(steps[0]!, results[0]!, 'bool');
    const [root, pointer] = item.place ?? [];
    const readsItems = root && this.places[root].some((place) => place.startsWith(pointer!));
    if (name === '.filter' || !readsItems) this.#use(range);
    if (name === '.filter') return { types: ['list'], item: { ...item, place: undefined } };
    return name === '.map' ? { types: ['list'], item: results.at(-1)! } : BOOL;
  }

  #call(call: Call, scope: Scope): StaticType {
    if (isLoop(call)) return this.#loop(call, scope);
    const { name, operands } = call;
    const [first, second, third] = operands as [ASTNode, ASTNode, ASTNode];
    const signature = `${name}/${operands.length}`;
    if (signature === 'cel.bind/3') {
      return this.read(third, new Map(scope).set(first.args as string, this.read(second, scope)));
    }
    const isKnown = [...MACROS, ...functionNames(), 'matches'].includes(name);
    // Its arguments may name a variable of their own, which would be reported first.
    if (!isKnown || LOOPS.includes(name)) throw unknownFunction(name);
    const [subject = {}] = operands.map((operand) => this.read(operand, scope));
    if (signature === 'has/1' && first.op !== '.') {
      throw new InputError(
        "has() takes a field, as in has(self.note). For a key, write 'key' in self.",
      );
    }
    if (signature === 'has/1' || signature === '.hasValue/1') return BOOL;
    if (signature === '.orValue/2') return {};
    if (/^\.?matches\/2$/.test(signature)) {
      requireType(first, subject, 'string');
      checkPattern(second);
      return BOOL;
    }
    const found = findFunction(name, operands.length);
    if (!found) throw unknownFunction(name);
    if (/^\.(sum|min|max|distinct|join)$/.test(name)) requireType(first, subject, 'list');
    if (name === '.sum') requireType(first, itemOf(subject), 'number');
    if (/^\.?size$/.test(name)) requireType(first, subject, 'string', 'list', 'map');
    renewBudget();
    const isConstant = !second && first.op === 'value' && typeof first.args === 'string';
    const constant: unknown = isConstant ? found.apply(first.args) : undefined;
    if (constant instanceof NoValue) throw new InputError(`${constant.reason}.`);
    return /^(dyn|type)$/.test(found.returns) ? {} : { types: [inCel(found.returns)] };
  }
}

function checkPattern(node: ASTNode): void {
  if (node.op !== 'value' || typeof node.args !== 'string') {
    throw new InputError('the pattern of matches() must be written out in the rule.');
  }
  try {
    patternTest(node.args);
  } catch (error) {
    throw new InputError(`the pattern ${sourceOf(node)} ${messageOf(error)}.`);
  }
}

function unknownFunction(name: string): InputError {
  const names = [...functionNames(), ...MACROS];
  const bare = name.replace(/^\./, '');
  if (names.includes(name)) return new InputError(`${bare}() takes another number of arguments.`);
  const meant = IN_CEL.get(name) ?? nearest(name, names)?.replace(/^\./, 'VALUE.').concat('()');
  const hint = meant ? ` Did you mean ${meant}?` : '';
  return new InputError(`there is no function ${bare}().${hint}`);
}

/** The schema of the call that a message answers, `unknown` if it is not at hand, or `none`. */
export type RequestSchema = SchemaNode | 'unknown' | 'none';

/** Checks an expression against the schemas, and lists what it reads. Throws an InputError at a fault. */
export function inspect(
  expression: ASTNode,
  self: SchemaNode,
  request: RequestSchema,
): { places: Places; mayBeBool: boolean } {
  const scope = new Map<string, StaticType>([
    ['self', { ...typeOfNodes([self]), place: ['self', ''] }],
  ]);
  if (request !== 'none') {
    scope.set('request', {
      ...(request !== 'unknown' && typeOfNodes([request])),
      place: ['request', ''],
    });
  }
  const inspection = new Inspection();
  const result = inspection.read(expression, scope);
  const { places } = inspection;
  return {
    places: { self: [...new Set(places.self)], request: [...new Set(places.request)] },
    mayBeBool: mayBe(result, 'bool'),
  };
}
