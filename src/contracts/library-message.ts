import { atRoot } from '../model/finding.ts';
import { within } from '../support/input-error.ts';
import { type Checker, checkerOf, type CheckOptions } from '../schema/checker.ts';
import type { MessageSchema } from '../schema/types.ts';
import { refuseVanishing, requiresAnyValue } from './as-written.ts';
import { andThen, once, type Eventually } from '../support/eventually.ts';
import { explainRefusal } from './explain-refusal.ts';
import type { SchemaSide } from './export/losses.ts';
import { type Compiler, isZod3, libraryOf, type LibraryVerdict } from './library.ts';
import { type Unversioned, unversionedMessage } from './schema-message.ts';
import type { LibrarySchema, Message, Parsed, Refused } from './types.ts';

/** Contracts that share a schema share its exports, its checker and its compiled validator. */
const BY_SCHEMA = new WeakMap<LibrarySchema, Unversioned>();

function threw(cause: unknown): Refused {
  const finding =
    cause instanceof RangeError && /call stack/.test(cause.message)
      ? atRoot(
          'too-deep',
          'nests too deeply to be checked, or contains itself.',
          'Send a flatter message.',
        )
      : atRoot(
          'validator-threw',
          'made a refinement or a transform of the contract throw.',
          'Make that function report an issue instead. The violation holds its error as thrown.',
        );
  return { ok: false, findings: [finding], cause };
}

/** A message that Zod or another library describes. Nothing is exported or compiled until it is used. */
export function libraryMessage(
  type: string,
  schema: LibrarySchema,
  allow: readonly string[] = [],
  compile?: Compiler,
): Message {
  const twin = allow.length === 0 && BY_SCHEMA.get(schema);
  if (twin) return unversionedMessage(type, twin);
  const library = libraryOf(schema, compile);
  const exported = (side: SchemaSide): (() => MessageSchema) =>
    once(() => {
      const made = within(`contract ${type}`, () => library.export(side));
      return allow.length > 0 ? { ...made, allow } : made;
    });
  const [accepted, sent] = [exported('input'), exported('output')];
  let checker: Checker;
  const { validate } = library;

  function prepare(): Checker {
    const input = accepted();
    return within(`contract ${type}`, () => checkerOf(input));
  }

  function conclude(verdict: LibraryVerdict, body: unknown, options?: CheckOptions): Parsed {
    if (!verdict.success) {
      return { ok: false, findings: explainRefusal(checker, body, verdict.error.issues, options) };
    }
    const findings = checker.lookalikes(body, options);
    const value = verdict.data;
    return findings.length === 0 ? { ok: true, value } : { ok: false, findings, value };
  }

  const later = (
    verdict: Promise<LibraryVerdict>,
    body: unknown,
    options?: CheckOptions,
  ): Promise<Parsed> => verdict.then((settled) => conclude(settled, body, options), threw);

  function receive(body: unknown, options?: CheckOptions): Eventually<Parsed> {
    checker ??= prepare();
    let verdict: Eventually<LibraryVerdict>;
    try {
      verdict = validate(body);
    } catch (cause) {
      return threw(cause);
    }
    return verdict instanceof Promise
      ? later(verdict, body, options)
      : conclude(verdict, body, options);
  }

  let mayLoseFields: boolean | undefined;
  const made: Unversioned = {
    accepted,
    sent,
    receive,
    send(body, options) {
      const parsed = receive(body, options);
      // Zod 3 takes Infinity for a number, which JSON writes as null.
      mayLoseFields ??= isZod3(schema) || requiresAnyValue(checkerOf(sent()).root);
      return mayLoseFields
        ? andThen(parsed, (settled) => refuseVanishing(settled, checkerOf(sent()), options))
        : parsed;
    },
  };
  if (allow.length === 0 && compile) BY_SCHEMA.set(schema, made);
  return unversionedMessage(type, made);
}
