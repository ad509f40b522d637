export type { ViewSources } from './catalogue.ts';
export { generateDocs } from './docs/generate-docs.ts';
export { type Views, writeViews, type WrittenViews } from './write-views.ts';
export { generateZod, type ZodOptions } from './zod/generate-zod.ts';
