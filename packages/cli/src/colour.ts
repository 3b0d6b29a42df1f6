import { styleText } from "node:util";

/** Plain unless standard output is a terminal that takes colour. `NO_COLOR` is obeyed. */
export const coloured = (colour: "green" | "yellow" | "red" | "dim", text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
