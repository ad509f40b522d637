const MAX_REMEMBERED = 64;

/** Remembers `compute`'s latest answers by the JSON text of their arguments, so equal ones share. */
export function byContent<Key, Value extends object>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const answers = new Map<string, Value>();
  return (key) => {
    const text = JSON.stringify(key);
    let answer = answers.get(text);
    if (!answer) {
      if (answers.size >= MAX_REMEMBERED) answers.clear();
      answers.set(text, (answer = compute(key)));
    }
    return answer;
  };
}
