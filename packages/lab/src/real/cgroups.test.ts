import { expect, test } from "vitest";
import { hierarchiesIn } from "./cgroups.ts";

test("in version 1, a node's groups go below the caller's in each hierarchy", () => {
  const mounts = [
    "tmpfs /sys/fs/cgroup tmpfs rw 0 0",
    "cgroup /sys/fs/cgroup/cpu,cpuacct cgroup rw,cpu,cpuacct 0 0",
    "cgroup /sys/fs/cgroup/systemd cgroup rw,name=systemd 0 0",
  ];
  const found = hierarchiesIn(mounts.join("\n"), "2:cpu,cpuacct:/job\n1:name=systemd:/\n");
  expect(found.map(({ parent, options }) => [parent, options])).toEqual([
    ["/sys/fs/cgroup/cpu,cpuacct/job", "cpu,cpuacct"],
    ["/sys/fs/cgroup/systemd/", "name=systemd"],
  ]);
});

test("in version 2, they go below the root", () => {
  expect(hierarchiesIn("cgroup2 /sys/fs/cgroup cgroup2 rw 0 0", "0::/user.slice/a.scope\n")).toEqual([
    { mountPoint: "/sys/fs/cgroup", type: "cgroup2", options: "", parent: "/sys/fs/cgroup" },
  ]);
});
