export * from '../expect/public.ts';
export * from '../verify/public.ts';
export * from '../diff/prove-public.ts';
export * from '../replay/public.ts';
