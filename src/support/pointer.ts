/** The JSON Pointer of `key` inside the place that `parent` points to. */
export function childPointer(parent: string, key: string | number): string {
  if (typeof key === 'number' || !(key.includes('/') || key.includes('~')))
    return `${parent}/${key}`;
  return `${parent}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

export function pointerKeys(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => (key.includes('~') ? key.replaceAll('~1', '/').replaceAll('~0', '~') : key));
}

export const pointerOf = (keys: readonly PropertyKey[]): string =>
  keys.reduce<string>((pointer, key) => childPointer(pointer, String(key)), '');

/** The key that a pointer ends in. Empty for the root. */
export const lastKeyOf = (pointer: string): string => pointerKeys(pointer).at(-1) ?? '';

/** Whether `inner` is the place `outer`, or lies inside it. */
export const isWithin = (inner: string, outer: string): boolean =>
  `${inner}/`.startsWith(`${outer}/`);

/** The value that `keys` lead to, or undefined. Inherited members do not count. */
export function valueAtKeys(root: unknown, keys: readonly string[]): unknown {
  let value = root;
  for (const key of keys) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

export function valueAt(root: unknown, pointer: string): unknown {
  return valueAtKeys(root, pointerKeys(pointer));
}

/** Whether `pointer` is the place `pattern`, in which `*` stands for any one key. */
export function matchesPointer(pattern: string, pointer: string): boolean {
  const wanted = pattern.split('/');
  const keys = pointer.split('/');
  return wanted.length === keys.length && wanted.every((key, i) => key === '*' || key === keys[i]);
}
