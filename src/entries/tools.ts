export * from '../diff/public.ts';
export type { Finding } from '../finding/finding.ts';
