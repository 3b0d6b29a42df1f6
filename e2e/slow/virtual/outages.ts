import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CONFIG_MAPS, LEASES, NODES, RBAC, SYSTEM_NAMESPACE } from "@skerry/api";
import { refOf, watch } from "@skerry/kube";
import { findProgram, labProcesses } from "@skerry/lab";
import { expect, onTestFinished, test } from "vitest";
import { recordWrites } from "../../src/support/audit.ts";
import { ROOT } from "../../src/support/entry.ts";
import { varyKubeconfig } from "../../src/support/kubeconfigs.ts";
import { runServices } from "../../src/support/process.ts";
import { ok, run } from "../../src/support/run.ts";
import { signal } from "../../src/support/site.ts";
import { untilSet } from "../../src/support/virtual-nodes.ts";
import { nodeSet, PODS } from "../../src/support/virtual-node-manifests.ts";
import { NODE, podIn, TERMS } from "./loan.ts";
import { claimIn, claimSpec, mounting } from "./storage.ts";

const SERVICE = "virtual-node";
const POLICY_BINDINGS = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingAdmissionPolicyBinding",
};
const POLICIES = { ...POLICY_BINDINGS, kind: "ValidatingAdmissionPolicy" };
const ROLES = { apiVersion: `${RBAC}/v1`, kind: "ClusterRole" };
const ACCOUNTS = { apiVersion: "v1", kind: "ServiceAccount" };

export function outageStories(loan) {
  const { fleet, hub, host, member, third } = loan;
  const node = () => host.get({ ...NODES, name: NODE });
  const readiness = async () => (await node()).status.conditions.find(({ type }) => type === "Ready");
  /** Makes a host of member-3 too. */
  const second = nodeSet("second", { host: "member-3" });
  const borrowersWrites = () => {
    const writes = recordWrites(fleet.lab.auditLogs["member-2"]);
    return () =>
      writes()
        .filter(({ user, summary }) => user.includes("borrower") && / 20\d$/.test(summary))
        .map(({ summary }) => summary);
  };

  /** The audit log does not tell: it has a 504 for a create whose client has died, whatever came of it. */
  const recordNewCopies = (known) => {
    const [{ namespace, resourceVersion: after }] = known.map(({ metadata }) => metadata);
    const [uids, ending] = [new Set(), new AbortController()];
    const following = (async () => {
      for await (const { object } of watch(member.kube, { ...PODS, namespace, after }, ending.signal))
        if (object && known.every(({ metadata }) => metadata.uid !== object.metadata.uid))
          uids.add(object.metadata.uid);
    })();
    onTestFinished(() => {
      ending.abort();
      return following;
    });
    return uids;
  };

  test("the hub has refused the service nothing, and no token is in its log", () => {
    expect(readFileSync(join(fleet.lab.logs, `${SERVICE}.log`), "utf8")).not.toMatch(
      /User \\"skerry:|eyJ|Warning/,
    );
  });

  test("killed in mid-flight, it leaves no orphan, runs nothing twice, and changes nothing else", async () => {
    await hub.put(second);
    const name = await loan.enter("killed");
    const [ended, deleted, forced, reborn] = ["ended", "deleted", "forced", "reborn"].map((pod) =>
      podIn(name, pod, { restartPolicy: "Never" }),
    );
    const before = await Promise.all([ended, deleted, forced, reborn].map((pod) => loan.run(pod)));
    await untilSet(hub, second);
    const [writes, newCopies] = [borrowersWrites(), recordNewCopies(before)];
    const burst = Array.from({ length: 30 }, (_, index) =>
      podIn(name, `burst-${index}`, { restartPolicy: "Never" }),
    );
    const { pid } = labProcesses(fleet.lab.dir).find(({ part }) => part === SERVICE);
    const making = Promise.all(burst.map((pod) => host.put(pod)));
    await expect.poll(() => writes().join(), { interval: 10 }).toContain("/pods");
    process.kill(pid, "SIGKILL");
    await Promise.all([making, fleet.stop(SERVICE, "--kill")]);

    // All that it has made ends and is deleted, with nobody to see it.
    for (const copy of await member.list(PODS, name)) {
      if (!/^(ended|burst)/.test(copy.metadata.name)) continue;
      await expect.poll(async () => (await member.get(copy)).status.phase).toBe("Running");
      await member.kube.merge(refOf(copy), { status: { phase: "Succeeded" } }, signal, "status");
      await member.delete(copy);
    }
    await host.delete(deleted);
    for (const pod of [forced, reborn]) await host.kube.delete(refOf(pod), signal, {}, 0);
    await host.put(reborn);
    // Nothing fails for the lack of it.
    const limit = { ...POLICY_BINDINGS, name: `borrower-${(await loan.charter()).id}.skerry.dev` };
    expect(await member.delete(limit)).toBe(true);
    // As if the hub were restored from before this set.
    await hub.patch(second, { metadata: { finalizers: null } });
    await hub.delete(second);
    const heartbeat = async () =>
      (await third.get({ ...LEASES, namespace: "kube-node-lease", name: "second-member-2" })).spec.renewTime;
    const lastBeat = await heartbeat();
    await fleet.start(SERVICE);

    await loan.until(ended, { phase: "Succeeded" });
    await loan.until(reborn, { phase: "Running" });
    await loan.untilGone(host, deleted);
    await expect
      .poll(async () => (await loan.places(name)).filter((place) => place.includes("Pending")))
      .toEqual([]);
    const pairs = async () => [
      new Set(
        (await host.list(PODS, name))
          .filter(({ status }) => status.phase === "Running")
          .map(({ metadata }) => metadata.uid),
      ),
      new Set(
        (await member.list(PODS, name)).map(({ metadata }) => metadata.annotations["skerry.dev/pod-uid"]),
      ),
    ];
    await expect.poll(pairs).toSatisfy(([running, copies]) => isDeepStrictEqual(running, copies));
    const [homes] = await pairs();
    expect((await member.get(reborn)).metadata.uid).not.toBe(before[3].metadata.uid);
    expect((await loan.places(name)).join()).not.toMatch(/Failed|CopyLost/);
    await expect.poll(() => newCopies.size).toBe(burst.length + 1);
    expect(writes().filter((write) => !write.includes(`/${name}/`))).toEqual([]);
    await expect.poll(async () => (await loan.held("Secret", name)).length).toBe(homes.size);
    await expect.poll(() => member.get(limit)).toBeDefined();
    await expect.poll(heartbeat).not.toBe(lastBeat);
  });

  test("the set of a host that was forced out ends only when its account is closed", async () => {
    const { id } = await loan.charter(third);
    // The service has not looked at this account since its restart, and does so at once.
    const limit = { ...POLICY_BINDINGS, name: `borrower-${id}.skerry.dev` };
    await member.patch(limit, {
      spec: { matchResources: { objectSelector: { matchLabels: { no: "pod" } } } },
    });
    const role = { ...ROLES, name: `skerry:borrower-${id}` };
    const { rules } = await member.get(role);
    await member.patch(role, {
      rules: [...rules, { apiGroups: [""], resources: ["secrets"], verbs: ["get"] }],
    });
    const writes = recordWrites(fleet.lab.auditLogs["member-2"]);
    await hub.put(nodeSet("second", { host: "member-3", clusters: ["member-1", "member-2"] }));
    await untilSet(hub, second);
    expect((await member.get(limit)).spec).toEqual({ policyName: limit.name, validationActions: ["Deny"] });
    expect((await member.get(role)).rules).toEqual(rules);
    // What the API server has filled in is no edit.
    const unedited =
      /^update .*((validatingadmissionpolicies|clusterrolebindings)\/[^/]+$|clusterroles\/.*namespace)/;
    expect(writes().filter(({ summary }) => unedited.test(summary))).toEqual([]);
    const account = { ...ACCOUNTS, namespace: SYSTEM_NAMESPACE, name: `borrower-${id}` };
    await ok(fleet.skerry("unjoin", "member-3", "--force"));
    await untilSet(hub, second, { reason: "UnknownMember" });
    // A lender that is taken out of the set now can be cleared by no kubelet.
    expect(await host.get(account)).toBeDefined();
    await hub.put(second);
    await loan.untilGone(host, account);
    await expect
      .poll(async () => (await hub.get(second)).status.nodes)
      .toContainEqual(expect.objectContaining({ cluster: "member-1", reason: "AccountClosed" }));
    await loan.setSuspended(member, true);
    await untilSet(hub, loan.set, { reason: "Suspended" });

    await hub.delete(second);
    await untilSet(hub, second, { reason: "Suspended" });
    expect(await member.get(account)).toBeDefined();
    await loan.setSuspended(member, false);
    await loan.untilGone(hub, second);
    expect(await member.get(account)).toBeUndefined();
    await untilSet(hub, loan.set);
  });

  test("a report, a Node, a binding, a role or a policy that is deleted, emptied or edited by hand comes back, and costs no pod what it needs", async () => {
    const name = await loan.enter("meddled");
    const copy = await loan.run(podIn(name, "web"));
    const [token] = await loan.held("Secret", name);
    const report = { ...CONFIG_MAPS, namespace: SYSTEM_NAMESPACE, name: "virtual-nodes" };
    expect(await host.delete(report)).toBe(true);
    await expect.poll(() => host.get(report)).toBeDefined();
    const { uid } = (await node()).metadata;
    await host.delete({ ...NODES, name: NODE });
    await expect
      .poll(node)
      .toMatchObject({ metadata: { uid: expect.not.stringContaining(uid) }, status: { allocatable: {} } });
    const { id } = await loan.charter();
    const policy = { ...POLICIES, name: `borrower-${id}.skerry.dev` };
    const { spec } = await member.get(policy);
    const matchConditions = [...spec.matchConditions, { name: "never", expression: "false" }];
    await member.patch(policy, { spec: { matchConditions, failurePolicy: "Ignore" } });
    const role = `skerry:borrower-${id}:namespace`;
    await member.patch({ ...ROLES, name: role }, { rules: null });
    await ok(member.kubectl(`-n ${name} delete rolebindings --all`));
    await member.patch(token, {
      metadata: { annotations: { "skerry.dev/renew-at": new Date(0).toISOString() } },
    });
    await expect.poll(async () => (await member.get(token)).data).not.toEqual(token.data);
    await expect.poll(async () => (await member.get(policy)).spec).toEqual(spec);
    expect([(await member.get(token)).metadata.uid, (await member.get(copy)).metadata.uid]).toEqual([
      token.metadata.uid,
      copy.metadata.uid,
    ]);
  });

  test("a silent member's node is not Ready, no pod fails, and no data goes before it is back", async () => {
    const name = await loan.enter("silent");
    const [kept, dropped] = ["kept", "dropped"].map((claim) =>
      claimIn(name, claim, claimSpec("skerry-member")),
    );
    const [staying, leaving, spent] = [
      podIn(name, "staying", mounting("kept")),
      podIn(name, "leaving"),
      podIn(name, "spent", mounting("dropped")),
    ];
    await host.put(kept, dropped);
    const [copy] = await Promise.all([staying, leaving, spent].map((pod) => loan.run(pod)));
    await ok(host.kubectl(`-n ${name} delete pod spent`));

    await fleet.stop("member-2", "--kill");
    await Promise.all([host.delete(leaving), host.delete(dropped)]);
    await expect.poll(readiness).toMatchObject({ status: "False", reason: "MemberUnreachable" });
    await untilSet(hub, loan.set, { status: "False", reason: "MemberUnreachable" });
    await expect
      .poll(() => fleet.eventsAbout(loan.set, "virtual.lost"))
      .toContainEqual(expect.objectContaining({ node: NODE }));
    expect(await loan.places(name)).toEqual([`${NODE} Running`, `${NODE} Running`]);

    await fleet.start("member-2");
    await expect.poll(readiness).toMatchObject({ status: "True" });
    await loan.untilGone(host, leaving);
    await loan.until(staying, {
      conditions: expect.arrayContaining([expect.objectContaining({ type: "Ready", status: "True" })]),
    });
    expect((await member.get(staying)).metadata.uid).toBe(copy.metadata.uid);
    await expect
      .poll(() => loan.held("PersistentVolumeClaim", name))
      .toMatchObject([{ metadata: { name: expect.stringMatching(/^kept-/) } }]);
  });

  test("it goes on without the bus, and in the host, with the chart's rights, it starts without the hub", async () => {
    const name = await loan.enter("alone");
    await fleet.stop("nats", "--kill");
    await loan.run(podIn(name, "busless"));
    await fleet.start("nats");

    const chart = [
      join(ROOT, "infra/charts/skerry-member"),
      `--namespace=${SYSTEM_NAMESPACE}`,
      "--set=agent.enabled=false,virtualNode.enabled=true,virtualNode.replicas=0",
    ];
    await ok(
      run(await findProgram("helm", { signal }), [
        "install",
        "skerry",
        ...chart,
        `--kubeconfig=${host.kubeconfig}`,
        `--kube-context=${host.context}`,
      ]),
    );
    await hub.put(nodeSet("burst", { ...TERMS, runIn: "Host", labels: { resident: "yes" } }));
    await expect.poll(async () => (await loan.charter()).sets[0].spec.runIn).toBe("Host");
    await Promise.all([fleet.stop("hub", "--kill"), fleet.stop("nats", "--kill"), fleet.stop(SERVICE)]);

    const token = (await ok(host.kubectl(`-n ${SYSTEM_NAMESPACE} create token skerry-virtual-node`))).trim();
    const resident = await runServices(
      SERVICE,
      "--in-host",
      `--kubeconfig=${varyKubeconfig(host, { user: { token } }).kubeconfig}`,
    );
    await host.put(claimIn(name, "data", claimSpec("skerry-member")));
    await loan.run(podIn(name, "hubless", mounting("data")));
    await expect
      .poll(async () => (await host.kubectl(`-n ${name} exec hubless -- hostname`)).output)
      .toBe("hubless\n");
    await ok(host.kubectl(`-n ${name} delete pods,pvc --all`));
    await expect.poll(() => loan.held("PersistentVolumeClaim", name)).toEqual([]);
    expect((await node()).metadata.labels.resident).toBe("yes");
    expect(resident.log()).not.toMatch(/forbidden/i);
  });
}
