export * from '../diff/public.ts';
export type { Finding } from '../finding/finding.ts';
export * from '../evidence/public.ts';
export * from '../generate/public.ts';
export { readPublished } from '../pact/published-files.ts';
export { readPacts } from '../pact/read-pacts.ts';
export * from '../lint/public.ts';
