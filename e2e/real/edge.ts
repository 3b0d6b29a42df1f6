/** nginx on a node, with the part of a controller that turns a member's routes into its configuration. */
import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { poll } from "@skerry/kube";
import { enterLab } from "@skerry/lab";
import { expect, onTestFinished } from "vitest";
import { startProgram } from "../src/support/process.ts";
import { webService } from "../src/support/web-manifests.ts";

const CANARY = "nginx.ingress.kubernetes.io/canary";

/** For each kind of route: the weight of each Service. */
const WEIGHTS = {
  HTTPRoute: ([{ spec }]) => spec.rules[0].backendRefs.map(({ name, weight }) => [name, weight]),
  Ingress(ingresses) {
    const isCanary = ({ metadata }) => metadata.annotations[CANARY] === "true";
    const share = Number(ingresses.find(isCanary)?.metadata.annotations[`${CANARY}-weight`] ?? 0);
    return ingresses.map((one) => [
      one.spec.rules[0].http.paths[0].backend.service.name,
      isCanary(one) ? share : 100 - share,
    ]);
  },
};

/** It tries no second backend, so each request that is sent astray shows as a 502. */
const configOf = (dir, upstreams) => `
  daemon off;
  user root;
  pid ${dir}/pid;
  events {}
  http {
    access_log off;
    proxy_next_upstream off;
    proxy_connect_timeout 5s;
    ${upstreams
      .map(
        ([kind, servers]) => `
          upstream ${kind} { ${servers.join(" ")} }
          server { listen unix:${dir}/${kind}; location / { proxy_pass http://${kind}; } }`,
      )
      .join("")}
  }`;

/** Returns a way to ask through the route of one kind, which gives the status and the body. */
export async function startEdge(lab, member, routes, dir) {
  const { namespace } = routes[0].metadata;
  async function configure() {
    const lists = await Promise.all(routes.map((route) => member.list(route, namespace)));
    const services = await member.list(webService(), namespace);
    const serverOf = ([name, weight]) => {
      const address = services.find(({ metadata }) => metadata.name === name)?.spec.clusterIP;
      const target = address ? `${address}:8080` : `unix:${dir}/none`;
      return weight > 0 ? [`server ${target} weight=${weight} max_fails=0; # ${name}\n`] : [];
    };
    return configOf(
      dir,
      routes.map(({ kind }, index) => [kind, WEIGHTS[kind](lists[index]).flatMap(serverOf)]),
    );
  }

  mkdirSync(dir);
  const file = join(dir, "nginx.conf");
  let config = await configure();
  writeFileSync(file, config);
  const { name: node } = lab.network.nodes.find((one) => one.member === member.context);
  // Only the node's network, where kube-proxy serves the Services. So nginx is the very process that is started.
  const [nsenter, target] = enterLab(lab.dir, node);
  const nginx = startProgram(nsenter, [target, "--net", "/usr/sbin/nginx", "-e", "stderr", "-c", file]);

  const note = () => `${new Date().toISOString()} ${config.match(/server \S+ weight=.*/g)?.join(", ")}`;
  const reloads = [note()];
  const ended = new AbortController();
  const follow = async () => {
    const next = await configure();
    if (next === config) return;
    writeFileSync(file, (config = next));
    nginx.send("SIGHUP");
    reloads.push(note());
  };
  const following = poll(follow, Infinity, ended.signal).catch((error) => ended.signal.aborted || error);
  /** To be called before the routes are deleted. */
  const stopFollowing = async () => {
    ended.abort();
    expect(await following).toBe(true);
  };
  onTestFinished(stopFollowing);

  const ask = (kind) =>
    new Promise((resolve) => {
      const request = get({ socketPath: join(dir, kind), agent: false }, (response) =>
        resolve(text(response).then((body) => `${response.statusCode} ${body}`)),
      );
      request.on("error", ({ code }) => resolve(code));
    });
  /** nginx names only the address that failed. The reloads say whose it was, and how far the run had come. */
  const log = () => [nginx.log(), ...reloads].join("\n");
  return { ask, stopFollowing, log };
}
