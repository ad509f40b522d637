export type { Finding } from '../finding/finding.ts';
