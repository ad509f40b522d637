/** Hands out names that differ from all before them, also on a file system that ignores case. */
export function uniqueNames(reserved: readonly string[] = []): (wanted: string) => string {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const lastCopies = new Map<string, number>();
  return (wanted) => {
    let [name, copy] = [wanted, lastCopies.get(wanted) ?? 1];
    while (taken.has(name.toLowerCase())) name = `${wanted}_${++copy}`;
    lastCopies.set(wanted, copy);
    taken.add(name.toLowerCase());
    return name;
  };
}

const MAX_NAME_LENGTH = 60;

/** The letters and digits of any text, as the words of a name. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return plain.slice(0, MAX_NAME_LENGTH).match(/[A-Za-z\d]+/g) ?? [];
}

export function pascalCase(text: string): string {
  const name = wordsOf(text)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
  return /^[A-Z]/.test(name) ? name : `Message${name}`;
}
