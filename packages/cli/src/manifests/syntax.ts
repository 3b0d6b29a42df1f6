import { UserError } from "@skerry/kube";
import { type Event, parseEvents, YAMLException } from "js-yaml";
import { type Budget, MAX_DEPTH } from "./limits.ts";
import type { Piece } from "./split.ts";

const INDENT = " ".repeat(64);
const TEMPLATE_ACTION = /^[^"'#]*\{\{|\{\{-?\s*(\.Values|\.Release|\.Chart|include)\b/;
const PASTED_SPACE = /^[ -]*([\w./-]+:)?\u00a0/;

export const RENDER_FIRST = "Render it first: helm template CHART | skerry plan -f -";

export interface Parsed {
  /** What the events' offsets refer to. It has the lines of the piece. */
  readonly source: string;
  readonly events: readonly Event[];
}

/**
 * YAML wants every line inside brackets or quotes indented, even a closing `]`. kubectl does not, and people
 * rely on that. Space at the start of such a line means nothing, so it is added where the parser misses it.
 */
export function parseSyntax(piece: Piece, budget: Budget): Parsed {
  let source = piece.text;
  /** The latest run of lines that were mended, counted from 0. */
  let mended: { first: number; last: number } | undefined;
  for (;;) {
    try {
      return { source, events: parseEvents(source, { maxDepth: MAX_DEPTH }) };
    } catch (error) {
      if (!(error instanceof YAMLException) || !error.mark) throw error;
      const { line, position } = error.mark;
      const first = mended && line <= mended.last + 1 ? mended.first : line;
      const atEnd = position >= source.length;

      budget.repeated -= source.length;
      if (error.reason !== "deficient indentation" || atEnd || budget.repeated < 0) {
        // A bracket or a quote that is never closed takes in all that follows, from the line above the run.
        const unclosed = atEnd || error.reason.startsWith("unexpected end");
        throw unclosed
          ? syntaxError(piece, piece.line + Math.max(0, first - 1), "a bracket or a quote is not closed")
          : syntaxError(piece, piece.line + line, error.reason);
      }
      const lineStart = source.lastIndexOf("\n", position - 1) + 1;
      source = source.slice(0, lineStart) + INDENT + source.slice(lineStart);
      mended = { first, last: line };
    }
  }
}

/** Names the likely cause where the line shows one, since the parser's reason is then only a symptom. */
export function syntaxError({ file, text, line: firstLine }: Piece, line: number, reason: string): UserError {
  const lines = text.split("\n");
  const written = lines[line - firstLine] ?? "";
  const error = (cause: string, nextStep: string, at = line) =>
    new UserError(`${file}:${at}: ${cause}`, nextStep);

  if (TEMPLATE_ACTION.test(written))
    return error("this is a template that has not been rendered", RENDER_FIRST);
  if (written.startsWith("```"))
    return error("a Markdown fence is not YAML", "Remove the lines of backticks.");
  const pasted = [line - 1, line].find((near) => PASTED_SPACE.test(lines[near - firstLine] ?? ""));
  if (pasted) return error("a no-break space is not a space in YAML", "Replace it with a plain one.", pasted);
  return error(reason, "Correct the YAML or JSON on that line, or just above it.");
}
