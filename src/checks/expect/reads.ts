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
  memoized,
  namedFieldNodes,
  withInPlace,
} from '../../schema/nodes.ts';
import { type MessageSchema, type SchemaNode } from '../../schema/types.ts';
import { childPointer } from '../../support/pointer.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { obtain } from '../../support/lists.ts';
import { isComposite } from '../../support/json.ts';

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

/** A place in a contract's messages. What lies inside it is worked out once, for all variants. */
interface ReadPlace {
  path: string;
  nodes: SchemaNode[];
  isListed: boolean;
  /** The place of a field, or of an item by its index. */
  inner(key: string | number): ReadPlace | undefined;
}

const rootPlaceOf = memoized((accepted: MessageSchema): ReadPlace | undefined => {
  const changing = (accepted.losses ?? []).filter(({ kind }) => !KEEPS_FIELDS.has(kind));
  const changed = new Set(changing.map(({ path }) => path));

  function placeOf(given: (SchemaNode | undefined)[], path: string): ReadPlace | undefined {
    const nodes = withInPlace(given);
    if (nodes.length === 0 || nodes.some(({ pointer }) => changed.has(pointer))) return undefined;
    const known = new Map<string | number, ReadPlace | undefined>();
    const tupleLength = Math.max(...nodes.map(({ prefixItems = [] }) => prefixItems.length));
    const itemAt = (index: number): ReadPlace | undefined =>
      placeOf(
        nodes.map((node) => node.prefixItems?.[index] ?? node.items),
        `${path}/*`,
      );
    const fieldAt = (key: string): ReadPlace | undefined =>
      placeOf(
        nodes.flatMap((node) => fieldNodes(node, key)),
        childPointer(path, declares(nodes, key) ? key : '*'),
      );
    const inner: ReadPlace['inner'] = (key) =>
      typeof key === 'number'
        ? obtain(known, Math.min(key, tupleLength), () => itemAt(key))
        : obtain(known, key, () => fieldAt(key));
    return { path, nodes, isListed: listsFields(nodes), inner };
  }
  return placeOf([checkerOf(accepted).root], '');
});

/** The plain objects in a parsed message whose fields the contract lists. */
function listedObjects(message: Message, parsed: unknown): [object, ReadPlace][] {
  const found: [object, ReadPlace][] = [];
  const seen = new Set<unknown>();

  function visit(value: unknown, place: ReadPlace | undefined): void {
    if (!place || typeof value !== 'object' || value === null || seen.has(value)) return;
    seen.add(value);
    if (Array.isArray(value))
      return value.forEach((item, index) => visit(item, place.inner(index)));
    // Under Jest the message and this module may belong to different realms.
    const prototype: unknown = Object.getPrototypeOf(value);
    if (!prototype || Object.getPrototypeOf(prototype) !== null) return;
    if (place.isListed) found.push([value, place]);
    for (const [key, member] of Object.entries(value)) {
      if (isComposite(member)) visit(member, place.inner(key));
    }
  }
  visit(parsed, rootPlaceOf(message.accepted(message.current)));
  return found;
}

const undeclaredRead = ({ path, nodes }: ReadPlace, key: string): Finding => ({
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
  readonly #spies = new Map<ReadPlace, object>();
  /** The undeclared reads of the run that is under way. */
  readonly #reads: { object: object; key: string; place: ReadPlace }[] = [];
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
    const spied = listedObjects(this.#message, parsed).map(([object, place]) => {
      const prototype = Object.getPrototypeOf(object) as object;
      // Each new prototype is costly, so the runs share one spy for each place.
      const spy = obtain(this.#spies, place, () => this.#spyOn(prototype, place));
      Reflect.setPrototypeOf(object, spy);
      return { object, prototype };
    });
    try {
      return await code();
    } finally {
      for (const { object, prototype } of spied) Reflect.setPrototypeOf(object, prototype);
      for (const { object, key, place } of this.#reads.splice(0)) {
        // A field that the code went on to set is its own.
        if (Object.hasOwn(object, key)) continue;
        const finding = undeclaredRead(place, key);
        this.#found.set(finding.path, finding);
      }
    }
  }

  #spyOn(prototype: object, place: ReadPlace): object {
    const get = (target: object, key: string | symbol, object: object): unknown => {
      const isMissing = typeof key === 'string' && !(key in target) && !PROTOCOL.test(key);
      if (isMissing && !declares(place.nodes, key) && isCalledByUser(get))
        this.#reads.push({ object, key, place });
      return Reflect.get(target, key, object);
    };
    return new Proxy(prototype, { get });
  }
}
