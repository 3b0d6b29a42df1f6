export function quantileOf(values: readonly number[], share: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))] ??
    Number.NaN
  );
}

export const medianOf = (values: readonly number[]): number => quantileOf(values, 0.5);
