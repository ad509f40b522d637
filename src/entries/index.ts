export type { Finding, Route } from '../finding/finding.ts';
export * from '../contract/public.ts';
export * from '../guard/public.ts';
export * from '../traffic/public.ts';
