import { z } from 'zod';
import { MAX_NAME_LENGTH, NAME } from '../../../protocol/names.ts';
import type { Json } from '../../../../support/json.ts';

/** Of an agent, version, branch, tag, label or environment. It must fit in a URL and an index. */
export const Name = z
  .string()
  .max(MAX_NAME_LENGTH)
  .regex(NAME, 'must not be blank, "." or "..", or hold control characters');

/** Stock clients spell "none" as null or as empty text. */
export const optional = <Shape extends z.ZodType>(
  shape: Shape,
): z.ZodOptional<z.ZodType<z.output<Shape> | undefined>> =>
  z
    .preprocess((value) => (value === null || value === '' ? undefined : value), shape.optional())
    .optional();

/** The body was parsed from JSON, so there is nothing to check. */
export const AnyJson = z.custom<Json>();

export const Url = z.string().regex(/^[^\p{Cc}]*$/u, 'must not hold control characters');

export const Time = z
  .string()
  .refine(
    (text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)),
    'must be an ISO 8601 date or time',
  )
  .transform((text) => new Date(text).toISOString());
