/** A number in [0, 1), the same for equal ids: FNV-1a, with its last bytes mixed in well. */
export function drawFor(id: string | number | undefined): number {
  if (!id && id !== 0) return Math.random();
  const text = String(id);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (Math.imul(hash ^ (hash >>> 16), 0x85ebca6b) >>> 0) / 2 ** 32;
}
