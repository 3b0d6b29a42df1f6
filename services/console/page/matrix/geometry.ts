/** Where the cursor goes, and which rows are drawn. Every row, and the header, is as high as the next. */
export const ROW_PX = 32;
const OVERSCAN = 6;

export interface Place {
  readonly row: number;
  readonly column: number;
}

export interface Extent {
  readonly rows: number;
  readonly columns: number;
  /** The rows that are in sight at once. */
  readonly page: number;
}

const within = (value: number, count: number) => Math.max(0, Math.min(value, count - 1));

/** Undefined for a key that does not move the cursor. */
export function moved(
  { row, column }: Place,
  key: string,
  { rows, columns, page }: Extent,
): Place | undefined {
  const steps: Record<string, readonly [number, number]> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [-rows, -columns],
    End: [rows, 0],
  };
  const step = steps[key];
  return step && { row: within(row + step[0], rows), column: within(column + step[1], columns) };
}

/** In order. The cursor's row is always among them, since a screen reader is pointed at it. */
export function drawnRows(first: number, { rows, page }: Omit<Extent, "columns">, cursor: number): number[] {
  // The list may have shrunk, and the browser not yet have scrolled back.
  const from = Math.max(0, Math.min(first, rows - page) - OVERSCAN);
  const to = Math.min(rows, first + page + 1 + OVERSCAN);
  const drawn = Array.from({ length: to - from }, (_, index) => from + index);
  if (cursor < from) return [cursor, ...drawn];
  return cursor >= to && cursor < rows ? [...drawn, cursor] : drawn;
}
