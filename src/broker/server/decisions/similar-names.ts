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

/** The first new name that differs from a known one only in case, separators, plurals and filler words. */
export function findSlip(
  fresh: readonly string[],
  known: readonly string[],
): { name: string; similar: string } | undefined {
  const byEssence = new Map(known.map((name) => [essence(name), name]));
  for (const name of fresh) {
    const similar = byEssence.get(essence(name));
    if (similar !== undefined) return { name, similar };
  }
  return undefined;
}
