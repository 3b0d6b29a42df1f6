/** No registry is in reach, so this machine's programs stand in for the images that the chart and Compose name. */
import { join } from "node:path";
import { findProgram, writeProgramImage } from "@skerry/lab";
import { ROOT } from "../src/support/entry.ts";
import { ok, run, skerry } from "../src/support/run.ts";
import { signal } from "../src/support/site.ts";

export const WEB_IMAGE = "localhost/web:1";
const BUSYBOX = "/bin/busybox";
const SHELL = {
  programs: { [BUSYBOX]: BUSYBOX },
  links: Object.fromEntries(
    ["sh", "cat", "mkdir", "touch", "sleep", "md5sum", "hostname", "httpd"].map((name) => [
      `/bin/${name}`,
      BUSYBOX,
    ]),
  ),
};

/** Returns the archives: those that a control plane needs, and those that a member does. */
export async function buildImages(dir) {
  const archive = async (file, image) => {
    await writeProgramImage(image, join(dir, file), signal);
    return join(dir, file);
  };
  const names = (await ok(skerry("images", "list"))).trim().split("\n");
  const named = (part) => names.find((name) => name.includes(`/${part}:`));
  const standIns = Object.entries({
    etcd: "etcd",
    nats: "nats-server",
    "kube-apiserver": "kube-apiserver",
    "kube-controller-manager": "kube-controller-manager",
  }).map(async ([part, program]) => {
    const programs = {
      ...SHELL.programs,
      [`/usr/local/bin/${program}`]: await findProgram(program, { signal }),
    };
    return archive(`${part}.tar`, { ...SHELL, name: named(part), programs });
  });

  const base = await archive("base.tar", {
    name: "localhost/node:local",
    programs: { "/usr/local/bin/node": process.execPath },
  });
  const own = join(dir, "skerry.tar");
  const buildah = (...args) =>
    ok(
      run("buildah", [
        `--root=${join(dir, "store")}`,
        `--runroot=${join(dir, "run")}`,
        "--storage-driver=vfs",
        ...args,
      ]),
    );
  const from = [`--build-arg=BASE=oci-archive:${base}`, "--build-arg=BUNDLE=checkout"];
  await buildah(
    "build",
    "--isolation=chroot",
    ...from,
    `--file=${join(ROOT, "infra/Dockerfile")}`,
    `--tag=${named("skerry")}`,
    ROOT,
  );
  await buildah("push", "--disable-compression", named("skerry"), `oci-archive:${own}:${named("skerry")}`);

  return {
    own: named("skerry"),
    everywhere: [own, await archive("web.tar", { ...SHELL, name: WEB_IMAGE })],
    servers: await Promise.all(standIns),
  };
}
