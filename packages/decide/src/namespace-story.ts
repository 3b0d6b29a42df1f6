/** Objects on paper that depend on one another, for the tests of following. */
import { keyOf, type KubeObject, refOf } from "@skerry/kube";
import { Leaders } from "./leaders.ts";
import { aSource, podsOf, Story } from "./testing.ts";

export const settings = (metadata?: object) =>
  aSource("ConfigMap", undefined, { name: "settings", ...metadata });
export const mounting = (name: string, volume: object = { configMap: { name: "settings" } }) =>
  aSource("Deployment", { replicas: 1, ...podsOf("1", { volumes: [volume] }) }, { name });
export const naming = (name: string, others: readonly string[]) =>
  aSource(
    "Service",
    {},
    { name, annotations: { "skerry.dev/depends-on": others.map((other) => `Service/${other}`).join() } },
  );

/** Several objects, each with a policy of its own or none, decided until nothing changes. Withdrawals end at once. */
export function aNamespace() {
  const stories = new Map<string, Story>();
  const leaders = new Leaders();
  const standingOf = (key: string) => (stories.get(key)?.policy ? "bound" : "unbound");
  const withdrawn: string[] = [];
  const settle = () => {
    for (let round = 0, isMoving = true; isMoving; round++) {
      if (round === 30) throw new Error("the namespace never comes to rest");
      isMoving = false;
      for (const [key, story] of stories) {
        const before = JSON.stringify(story.spec);
        withdrawn.push(
          ...(story.spec?.withdrawals ?? []).map(
            ({ cluster, cause }) => `${story.source.metadata.name} ${cluster} ${cause}`,
          ),
        );
        story.spec &&= { ...story.spec, withdrawals: undefined };
        story.following = leaders.followingOf(key, standingOf);
        story.step();
        leaders.set(key, story.spec);
        isMoving ||= JSON.stringify(story.spec) !== before;
      }
    }
  };
  const add = (source: KubeObject, policy?: object) => {
    const story = new Story(source, policy);
    stories.set(keyOf(refOf(source)), story);
    leaders.set(keyOf(refOf(source)), story.spec);
    return story;
  };
  const remove = (story: Story) => {
    stories.delete(keyOf(refOf(story.source)));
    leaders.set(keyOf(refOf(story.source)), undefined);
  };
  const show = (story: Story) => leaders.set(keyOf(refOf(story.source)), story.spec);
  return { add, remove, show, settle, withdrawn };
}

export const membersOf = (story: Story) => Object.keys(story.shares);
