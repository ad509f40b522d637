// Finds the fields that a receiver's code reads although its contract does not declare them. A read
// of a missing field goes on to the object's prototype, so a spy there sees those reads and no
// others. The message itself stays an ordinary object, which can be cloned, spread and serialised.

import type { Message } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import { checkerOf } from '../../schema/checker.ts';
import {
  declaredFields,
  fieldNodes,
  isUnconstrained,
  namedFieldNodes,
  withInPlace,
} from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { childPointer } from '../../support/pointer.ts';
import { didYouMean } from '../../support/resemblance.ts';

/** What the language and common tools ask of any object. */
const PROTOCOL = /^(?:then|toJSON|inspect|asymmetricMatch|nodeType)$|^(?:\$\$|@@|__)/;
/** A frame of a library, of Node, of a built-in function or of generated code, such as a validator's. */
const FOREIGN_FRAME = /node_modules|[( ]node:|\(<anonymous>\)|\(native\)|\beval at |\bat eval \(/;
/** A user's CommonJS bundle has no such folder. */
const OWN_CODE = import.meta.dirname as string | undefined;
/** After any other loss, such as a transform, a value may have fields that the schema lacks. */
const KEEPS_FIELDS = new Set(['refinement', 'upgrade']);

/** Whether the code that called `trap` is the user's own. */
function isCalledByUser(trap: (...args: never[]) => unknown): boolean {
  const trace: { stack?: string } = {};
  Error.captureStackTrace(trace, trap);
  const frame = trace.stack?.split('\n')[1];
  return !!frame && !FOREIGN_FRAME.test(frame) && !(OWN_CODE && frame.includes(OWN_CODE));
}

const declares = (nodes: readonly SchemaNode[], key: string): boolean =>
  nodes.some((node) => namedFieldNodes(node, key).length > 0 || node.required?.includes(key));

/** Any key may be read of a record, and of an object whose fields the contract leaves open. */
const listsFields = (nodes: readonly SchemaNode[]): boolean =>
  declaredFields(nodes).length > 0 &&
  nodes.every(({ additionalProperties, unevaluatedProperties }) => {
    const others = additionalProperties ?? unevaluatedProperties;
    return !others || isUnconstrained(others) || others.types?.length === 0;
  });

interface ListedObject {
  object: object;
  path: string;
  nodes: SchemaNode[];
}

/** The plain objects in a parsed message whose fields the contract lists. */
function listedObjects(message: Message, parsed: unknown): ListedObject[] {
  const accepted = message.accepted(message.current);
  const changing = (accepted.losses ?? []).filter(({ kind }) => !KEEPS_FIELDS.has(kind));
  const changed = new Set(changing.map(({ path }) => path));
  const found: ListedObject[] = [];
  const seen = new Set<object>();
  function visit(value: unknown, given: (SchemaNode | undefined)[], path: string): void {
    if (typeof value !== 'object' || value === null || seen.has(value)) return;
    seen.add(value);
    const nodes = withInPlace(given);
    if (nodes.length === 0 || nodes.some(({ pointer }) => changed.has(pointer))) return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        const inner = nodes.map((node) => node.prefixItems?.[index] ?? node.items);
        visit(item, inner, `${path}/*`);
      }
      return;
    }
    // Under Jest the message and this module may belong to different realms.
    const prototype: unknown = Object.getPrototypeOf(value);
    if (!prototype || Object.getPrototypeOf(prototype) !== null) return;
    if (listsFields(nodes)) found.push({ object: value, path, nodes });
    for (const [key, member] of Object.entries(value)) {
      const inner = nodes.flatMap((node) => fieldNodes(node, key));
      visit(member, inner, childPointer(path, declares(nodes, key) ? key : '*'));
    }
  }
  visit(parsed, [checkerOf(accepted).root], '');
  return found;
}

const undeclaredRead = ({ path, nodes }: ListedObject, key: string): Finding => ({
  code: 'undeclared-read',
  severity: 'error',
  path: childPointer(path, key),
  message: `is read, but the contract does not declare it, so it was undefined.${didYouMean(key, declaredFields(nodes))}`,
  fix: 'Declare it, as optional if the code can do without it, or stop reading it.',
});

/** Watches the runs of one trial. */
export class ReadWatcher {
  readonly #message: Message;
  readonly #found = new Map<string, Finding>();
  #isWatching: boolean;

  constructor(message: Message, isWatching: boolean) {
    this.#message = message;
    this.#isWatching = isWatching;
  }

  get findings(): Finding[] {
    return [...this.#found.values()];
  }

  /**
   * Runs `code` on a parsed message, and `judge` on its result. Code that compares prototypes can
   * tell that it is watched, so a failure is tried again to see whether watching caused it.
   */
  async run<Result, Judged>(
    parsed: unknown,
    code: () => Result | PromiseLike<Result>,
    judge: (result: Result) => Promise<Judged>,
  ): Promise<Judged> {
    const plainly = async (): Promise<Judged> => judge(await code());
    if (!this.#isWatching) return plainly();
    const watched = async (): Promise<Judged> => judge(await this.#watch(parsed, code));
    try {
      return await watched();
    } catch (error) {
      this.#isWatching = false;
      const [again] = await Promise.allSettled([plainly()]);
      if (again.status === 'rejected') throw error;
      // Code that fails only now and then has still failed.
      const [repeated] = await Promise.allSettled([watched()]);
      if (repeated.status === 'fulfilled') throw error;
      return again.value;
    }
  }

  async #watch<Result>(parsed: unknown, code: () => Result | PromiseLike<Result>): Promise<Result> {
    const endings = listedObjects(this.#message, parsed).map((listed) => this.#spyOn(listed));
    try {
      return await code();
    } finally {
      for (const end of endings) end();
    }
  }

  /** Gives what ends the spying. */
  #spyOn(listed: ListedObject): () => void {
    const { object, nodes } = listed;
    const prototype = Object.getPrototypeOf(object) as object;
    const read = new Set<string>();
    function get(target: object, key: string | symbol, receiver: unknown): unknown {
      const isMissing = typeof key === 'string' && !(key in target) && !read.has(key);
      if (isMissing && !PROTOCOL.test(key) && !declares(nodes, key) && isCalledByUser(get))
        read.add(key);
      return Reflect.get(target, key, receiver);
    }
    Reflect.setPrototypeOf(object, new Proxy(prototype, { get }));
    return () => {
      Reflect.setPrototypeOf(object, prototype);
      // A field that the code went on to set is its own.
      for (const key of [...read].filter((each) => !Object.hasOwn(object, each))) {
        const finding = undeclaredRead(listed, key);
        this.#found.set(finding.path, finding);
      }
    };
  }
}
