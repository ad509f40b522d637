export function loadYaml(): typeof import('yaml');
export function loadFormats(): typeof import('ajv-formats/dist/formats.js');
export function loadLevenshtein(): typeof import('fastest-levenshtein');
export function loadStringify(): typeof import('safe-stable-stringify');
export function loadJsonc(): typeof import('jsonc-parser');
export function loadCel(): typeof import('@marcbachmann/cel-js');
export function loadTypeBox(): typeof import('typebox/schema');
/** The built file of a module in `entries/workers/`. */
export function workerFile(name: string): string;
export function importModule(url: string): Promise<Record<string, unknown>>;
