export type { Finding, Route } from '../finding/finding.ts';
export { InputError } from '../finding/input-error.ts';
export { hasFormat } from '../schema/formats.ts';
export * from '../contract/public.ts';
export * from '../guard/public.ts';
export * from '../traffic/public.ts';
