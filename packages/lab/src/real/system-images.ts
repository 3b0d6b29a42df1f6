import { join } from "node:path";
import { writeProgramImage } from "../images/program-image.ts";
import type { Layout } from "../layout.ts";
import { type RealSettings, toolOf } from "./settings.ts";

export const PAUSE_IMAGE = "localhost/skerry-lab/pause:local";
export const DNS_IMAGE = "localhost/skerry-lab/coredns:local";

/** The archives that every node imports when it starts. */
export const systemImagesOf = (layout: Layout) => ({
  pause: join(layout.configs, "images", "pause.tar"),
  dns: join(layout.configs, "images", "coredns.tar"),
});

export async function writeSystemImages(
  layout: Layout,
  real: RealSettings,
  signal: AbortSignal,
): Promise<void> {
  const { pause, dns } = systemImagesOf(layout);
  const sleep = { "/bin/sleep": toolOf(real, "sleep") };
  const user = "65535:65535";
  await writeProgramImage(
    { name: PAUSE_IMAGE, programs: sleep, entrypoint: ["/bin/sleep", "infinity"], user },
    pause,
    signal,
  );
  await writeProgramImage(
    { name: DNS_IMAGE, programs: { "/coredns": real.coredns }, entrypoint: ["/coredns"] },
    dns,
    signal,
  );
}
