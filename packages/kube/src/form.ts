import * as z from "zod";
import { type Kind, KubeObject } from "./object.ts";

/** What a collection is asked for as, such as whole objects or a Table's rows, and how the answers are read. */
export interface Form<Item> {
  readonly accept?: string;
  ofPage(page: unknown, kind: Kind): Item[];
  /** Given the `object` of a watch's line. */
  ofChange(change: unknown): Item[];
}

const List = z.object({ items: z.array(z.looseObject({})).nullish() });

/** The items of a built-in list do not say what they are. */
export const itemsOf = (page: unknown, { apiVersion, kind }: Kind): unknown[] =>
  (List.parse(page).items ?? []).map((item) => ({ ...item, apiVersion, kind }));

export const OBJECTS: Form<KubeObject> = {
  ofPage: (page, kind) => itemsOf(page, kind).map((item) => KubeObject.parse(item)),
  ofChange: (change) => [KubeObject.parse(change)],
};
