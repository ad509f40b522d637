export function loadYaml(): typeof import('yaml');
export function loadJsonc(): typeof import('jsonc-parser');
export function loadCel(): typeof import('@marcbachmann/cel-js');
/** The built file of a module in `entries/workers/`. */
export function workerFile(name: string): string;
export function importModule(url: string): Promise<Record<string, unknown>>;
