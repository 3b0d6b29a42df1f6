import { restartStories } from "../stories/restart.ts";
import { useFleet } from "../support/fleet.ts";

restartStories(await useFleet(), "restart");
