import type { SchemaNode } from '../types.ts';

/** Stands in an outline for a value that meets its schemas and holds no look-alike field. */
export const SOUND = Symbol('sound');

/**
 * An object or a list with all of its keys, but only the values that may be at fault. Each member is
 * SOUND, another outline or a whole value. Replay makes these to spare parsing the rest.
 */
export class Outline {
  readonly members: Record<string, unknown> | unknown[];
  /** The subschemas by which members were found SOUND. None judges the value as a whole. */
  readonly parts: ReadonlySet<SchemaNode>;
  /** Whether it has stood for more than one message, so that its findings are worth keeping. */
  recurs = false;

  constructor(members: Outline['members'], parts: Outline['parts']) {
    this.members = members;
    this.parts = parts;
  }
}
