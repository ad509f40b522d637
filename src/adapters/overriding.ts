/** A proxy, because frameworks read an object's class and its other members. */
export function overriding<Target extends object>(
  target: Target,
  members: object,
  set?: ProxyHandler<Target>['set'],
): Target {
  function get(_: Target, key: PropertyKey): unknown {
    if (Object.hasOwn(members, key)) return Reflect.get(members, key);
    const value: unknown = Reflect.get(target, key);
    // Methods may use private fields, which only the target itself has.
    const isMethod =
      typeof value === 'function' && key !== 'constructor' && !Object.hasOwn(target, key);
    return isMethod ? (value.bind(target) as unknown) : value;
  }
  return new Proxy(target, { get, set });
}

/** A copy with other members. Frameworks keep some settings in properties that a spread would lose. */
export const withMembers = <Target extends object>(target: Target, members: object): Target =>
  Object.create(Object.getPrototypeOf(target) as object, {
    ...Object.getOwnPropertyDescriptors(target),
    ...Object.getOwnPropertyDescriptors(members),
  }) as Target;
