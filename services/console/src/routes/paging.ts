import * as z from "zod";
import { wrongField } from "../refusal.ts";

const LIMITS = "it must be a whole number from 1 to 1000";

export const paging = {
  limit: z.coerce
    .number(LIMITS)
    .int(LIMITS)
    .min(1, LIMITS)
    .max(1000, LIMITS)
    .default(100)
    .describe("The most items on a page."),
  continue: z.string("it must be given once").max(2000).optional().describe("As the page before gave it."),
};

export const tokenOf = (place: string | number): string =>
  Buffer.from(JSON.stringify([place])).toString("base64url");

export function placeIn<Place>(token: string | undefined, schema: z.ZodType<Place>): Place | undefined {
  if (token === undefined) return undefined;
  try {
    return z.tuple([schema]).parse(JSON.parse(Buffer.from(token, "base64url").toString()))[0];
  } catch {
    throw wrongField(
      "continue",
      "no page of this list gave it",
      "Leave it out, to begin with the first page.",
    );
  }
}

/**
 * A page of a list that is sorted by `rankOf`. The token names the last item and not its number, so an
 * item that is there throughout appears exactly once, whatever else comes and goes, on any replica.
 */
export function pageFrom<Item>(
  items: readonly Item[],
  rankOf: (item: Item) => string,
  query: { readonly limit: number; readonly continue?: string | undefined },
): { items: Item[]; continue?: string } {
  const after = placeIn(query.continue, z.string());
  const rest = after === undefined ? items : items.filter((item) => rankOf(item) > after);
  const page = rest.slice(0, query.limit);
  const last = page.at(-1);
  return last !== undefined && rest.length > page.length
    ? { items: page, continue: tokenOf(rankOf(last)) }
    : { items: page };
}
