/** A longer line is broken, so that a log with no line breaks cannot fill the memory. */
export const MAX_LINE_BYTES = 2 ** 20;
const NEWLINE = Buffer.from("\n");

/** Chunks of whole lines, each line behind the prefix, which can be mixed with another log's. No byte is changed. */
export async function* prefixedLines(chunks: AsyncIterable<Buffer>, prefix: Buffer): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    const parts: Buffer[] = [];
    for (;;) {
      const end = rest.subarray(0, MAX_LINE_BYTES + 1).indexOf(NEWLINE);
      if (end < 0 && rest.length <= MAX_LINE_BYTES) break;
      parts.push(prefix, rest.subarray(0, end < 0 ? MAX_LINE_BYTES : end), NEWLINE);
      rest = rest.subarray(end < 0 ? MAX_LINE_BYTES : end + 1);
    }
    if (parts.length > 0) yield Buffer.concat(parts);
  }
  if (rest.length > 0) yield Buffer.concat([prefix, rest, NEWLINE]);
}
