/** A number as people wrote it: `digits` times ten to the `exponent`. */
export interface Decimal {
  digits: bigint;
  exponent: number;
}

export function toDecimal(value: number): Decimal {
  const [mantissa = '', exponent = ''] = value.toExponential().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** Both as whole numbers of one unit, and the exponent of that unit. */
export function aligned(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const unit = Math.min(a.exponent, b.exponent);
  const inUnits = ({ digits, exponent }: Decimal): bigint =>
    digits * 10n ** BigInt(exponent - unit);
  return [inUnits(a), inUnits(b), unit];
}

export function divides(step: Decimal, value: Decimal): boolean {
  const [divisor, dividend] = aligned(step, value);
  return dividend % divisor === 0n;
}

/** Exact in decimal, where binary arithmetic would refuse 19.99 for 0.01. */
export function isMultipleOf(value: number, step: number): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return value % step === 0;
  return Number.isFinite(value) && divides(toDecimal(step), toDecimal(value));
}
