import * as z from "zod";
import { hubTopic, memberTopic } from "../topic.ts";

/** The records of one kind are a whole list, with every change up to and including the one of this revision. */
const Progress = z.object({
  revision: z.string(),
  /** A keyed hash of the whole object, as that change left it. */
  digest: z.string(),
  /** A hash of all else that the records were made from. */
  basis: z.string(),
  /** How many there were just then. */
  count: z.int(),
});
export type Progress = z.infer<typeof Progress>;

/** From a watcher to its successor, for each large kind. */
export const hubProgress = hubTopic("progress.v1", Progress);
export const memberProgress = memberTopic("from", "progress.v1", Progress);
