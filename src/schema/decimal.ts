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

/** Exact in decimal, where binary arithmetic would refuse 19.99 for 0.01. */
export function isMultipleOf(value: number, step: number): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return value % step === 0;
  if (!Number.isFinite(value)) return false;
  const [dividend, divisor] = [toDecimal(value), toDecimal(step)];
  const unit = Math.min(dividend.exponent, divisor.exponent);
  const inUnits = ({ digits, exponent }: Decimal): bigint =>
    digits * 10n ** BigInt(exponent - unit);
  return inUnits(dividend) % inUnits(divisor) === 0n;
}
