import { applicationStories } from "../stories/applications.ts";
import { useFleet } from "../support/fleet.ts";

applicationStories(await useFleet());
