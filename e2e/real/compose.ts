/** Without a Docker engine, each container of docker-compose.yml runs as a pod, with its image, user, command and settings. */
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { composeConfig } from "../src/support/compose.ts";
import { claim, configMap, namespace, objectIn, policy } from "../src/support/manifests.ts";
import { ok } from "../src/support/run.ts";

const inCompose = objectIn("compose");

/** Both write `$$` for a dollar sign. */
function containerOf(
  name,
  { image, entrypoint, command, environment = {}, volumes, user, ports = [], healthcheck, ...service },
) {
  const [runAsUser, runAsGroup] = user.split(":").map(Number);
  const capabilities = { drop: service.cap_drop, add: service.cap_add };
  return {
    name,
    image,
    imagePullPolicy: "Never",
    command: entrypoint ?? undefined,
    args: command,
    env: Object.entries(environment).map(([variable, value]) => ({ name: variable, value })),
    ports: ports.map(({ target, published }) => ({ containerPort: target, hostPort: Number(published) })),
    securityContext: { runAsUser, runAsGroup, capabilities, readOnlyRootFilesystem: service.read_only },
    readinessProbe: healthcheck && {
      exec: { command: healthcheck.test.slice(1) },
      timeoutSeconds: 20,
      periodSeconds: 30,
    },
    volumeMounts: volumes.map(({ type, source, target, read_only }) => ({
      name: type === "bind" ? "files" : source,
      subPath: type === "bind" ? basename(source) : undefined,
      mountPath: target,
      readOnly: read_only,
    })),
  };
}

export function composeStories({ lab, host, edge, address, image, user, hubKubeconfig, joining }) {
  test("Compose's containers make a control plane that a member can join", async () => {
    const services = Object.entries(
      (await composeConfig({ SKERRY_HOST: address, SKERRY_MEMBER_IMAGE: image })).services,
    );
    const bound = services.flatMap(([, { volumes }]) => volumes.filter(({ type }) => type === "bind"));
    const files = Object.fromEntries(
      bound.map(({ source }) => [basename(source), readFileSync(source, "utf8")]),
    );
    await host.put(namespace("compose"), claim("compose", "state"), configMap("compose", "files", files));

    const start = async ([name, service]) => {
      const spec = {
        containers: [containerOf(name, service)],
        restartPolicy: service.restart === "unless-stopped" ? "Always" : "OnFailure",
        enableServiceLinks: false,
        automountServiceAccountToken: false,
        nodeSelector: { "kubernetes.io/hostname": lab.network.nodes[0].name },
        volumes: [
          { name: "state", persistentVolumeClaim: { claimName: "state" } },
          { name: "files", configMap: { name: "files" } },
        ],
      };
      const dns = { clusterIP: "None", publishNotReadyAddresses: true, selector: { name } };
      await host.put(
        inCompose("v1", "Service", name, { spec: dns }),
        inCompose("v1", "Pod", name, { spec }, { labels: { name } }),
      );
    };
    const awaited = ([, { depends_on = {} }]) =>
      Object.keys(depends_on).filter(
        (name) => depends_on[name].condition === "service_completed_successfully",
      );
    await Promise.all(
      services.map(async (entry) => {
        for (const name of awaited(entry))
          await expect
            .poll(async () => (await host.get(inCompose("v1", "Pod", name)))?.status.phase, {
              interval: 1000,
            })
            .toBe("Succeeded");
        await start(entry);
      }),
    );

    writeFileSync(
      hubKubeconfig,
      await ok(host.kubectl("-n compose exec nats -- cat /var/lib/skerry/admin-kubeconfig/kubeconfig")),
    );
    await ok(user.skerry("join", "edge", "--pull", ...joining("member-2")));
    const settings = configMap("composed", "settings");
    await ok(user.kubectl("apply -f -", namespace("composed"), policy("composed"), settings));
    await expect.poll(() => edge.get(settings)).toBeDefined();
    await expect.poll(async () => (await user.skerry("doctor")).stdout).toContain("0 failures, 0 warnings.");
    await ok(
      host.kubectl("-n compose wait --for=condition=Ready pod/nats pod/console pod/sync --timeout=2m"),
    );
  });
}
