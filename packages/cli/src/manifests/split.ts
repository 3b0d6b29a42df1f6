/** The text of one document. */
export interface Piece {
  readonly file: string;
  readonly text: string;
  /** The line of the file that it starts on, from 1. */
  readonly line: number;
}

/** `---` at the start of a line, with the directives above it. YAML allows it nowhere inside a document. */
const MARKER = /(?<![^\n])(?:%.*\n){0,8}---(?![^ \t\n])/g;
const OPENS_AS_JSON = /^(?:---)?\s*\{\s*"/;
const JSON_TOKEN = /\\.|["{}]/g;
const NEXT_OBJECT = /\s*\{/y;

/** Cuts a file into its documents, so that the parser holds one at a time. */
export function* split(file: string, text: string): Generator<Piece> {
  const lineAt = lineCounter(text, 1);
  let start = 0;
  for (const end of endsOfDocuments(text)) {
    if (end > start) yield { file, text: text.slice(start, end), line: lineAt(start) };
    start = end;
  }
}

/** Gives the line of each offset. They must not go backwards, which makes one pass enough for them all. */
export function lineCounter(text: string, firstLine: number): (offset: number) => number {
  let line = firstLine;
  let lineEnd = text.indexOf("\n");
  return (offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf("\n", lineEnd + 1)) line++;
    return line;
  };
}

function* endsOfDocuments(text: string): Generator<number> {
  let start = 0;
  for (const end of markersIn(text)) {
    for (const offset of jointsOfJson(text.slice(start, end))) yield start + offset;
    yield end;
    start = end;
  }
}

function* markersIn(text: string): Generator<number> {
  for (const { index } of text.matchAll(MARKER)) yield index;
  yield text.length;
}

/** Where one JSON object ends and another follows, as `jq` prints them. */
function* jointsOfJson(text: string): Generator<number> {
  if (!OPENS_AS_JSON.test(text)) return;
  let depth = 0;
  let quoted = false;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token === '"') quoted = !quoted;
    if (quoted) continue;
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) {
      NEXT_OBJECT.lastIndex = index + 1;
      if (NEXT_OBJECT.test(text)) yield index + 1;
    }
  }
}
