const FILLER = new Set(['api', 'provider', 'service']);

function essence(name: string): string {
  return name
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '_')
    .toLowerCase()
    .split(/[\s_-]/)
    .map((word) => word.replace(/s$/, ''))
    .filter((word) => !FILLER.has(word))
    .join(' ');
}

/** Known names that differ from `name` only in case, separators, plurals and filler words. */
export function similarNames(name: string, known: readonly string[]): string[] {
  const wanted = essence(name);
  return known.filter((other) => other !== name && essence(other) === wanted);
}
