import type { ASTNode } from '@marcbachmann/cel-js';

export const sourceOf = ({ input, start, end }: ASTNode): string => input.slice(start, end);

export interface Call {
  /** With a dot before a method's name, and its namespace before a function's: `.all`, `math.abs`. */
  name: string;
  /** A method's receiver comes first. */
  operands: ASTNode[];
}

export function callOf(node: ASTNode & { op: 'call' | 'rcall' }): Call {
  if (node.op === 'call') return { name: node.args[0], operands: node.args[1] };
  const [name, receiver, operands] = node.args;
  return receiver.op === 'id' && (receiver.args === 'math' || receiver.args === 'cel')
    ? { name: `${receiver.args}.${name}`, operands }
    : { name: `.${name}`, operands: [receiver, ...operands] };
}

export const LOOPS = ['.all', '.exists', '.exists_one', '.filter', '.map'];

export const isLoop = ({ name, operands }: Call): boolean =>
  LOOPS.includes(name) && (operands.length === 3 || (name === '.map' && operands.length === 4));

export const TYPE_NAMES = ['string', 'bool', 'int', 'double', 'map', 'list', 'null_type'];

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  if (node.op === 'call' || node.op === 'rcall') return callOf(node).operands;
  return [node.args].flat(2).filter((child) => typeof child !== 'string');
}
