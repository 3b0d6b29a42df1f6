import type { Command } from "commander";
import { type Candidate, type Lookup, positionOf } from "../completion/next-word.ts";
import { FILES, SCRIPTS } from "../completion/scripts.ts";

/** Bash puts a candidate on the command line as it is, so a name from a cluster must mean nothing to a shell. */
const PLAIN = /^[\w@%+=:,./-]+$/;

export const printScript = (shell: keyof typeof SCRIPTS): void => console.log(SCRIPTS[shell]);

/** A hub that does not answer leaves nothing to offer, and is no error. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const position = positionOf(program, words);
  const { expects, stem } = position;
  if (expects.sort === "files") return console.log(FILES);

  const typed = (words.at(-1) ?? "").slice(stem.length);
  const lookUp = async (of: Lookup) => {
    const found = await (
      await import("../completion/look-up.ts")
    )
      .lookUp(of, position, typed)
      .catch(() => []);
    return [...new Set(found)].sort().map((word) => ({ word }));
  };
  const candidates: readonly Candidate[] =
    expects.sort === "words" ? expects.candidates : await lookUp(expects.of);
  for (const { word, about } of candidates)
    if (word.startsWith(typed) && PLAIN.test(word)) console.log(`${stem}${word}${about ? `\t${about}` : ""}`);
}
