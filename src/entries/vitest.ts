export * from '../adapters/vitest/receiver-public.ts';
export * from '../adapters/vitest/sender-public.ts';
