import * as z from "zod";

const count = z.int().default(0);

const DeploymentCondition = z.object({
  type: z.string(),
  status: z.enum(["True", "False", "Unknown"]),
  reason: z.string().default(""),
  message: z.string().default(""),
  lastUpdateTime: z.string().default(""),
  lastTransitionTime: z.string().default(""),
});

/** The part of a Deployment's status that is folded. An API server leaves zeros out. */
export const DeploymentStatus = z.object({
  observedGeneration: z.int().optional(),
  replicas: count,
  updatedReplicas: count,
  readyReplicas: count,
  availableReplicas: count,
  unavailableReplicas: count,
  conditions: z.array(DeploymentCondition).default([]),
});
export type DeploymentStatus = z.infer<typeof DeploymentStatus>;

export const readDeploymentStatus = (status: unknown): DeploymentStatus =>
  DeploymentStatus.safeParse(status).data ?? DeploymentStatus.parse({});

/** The test that `kubectl rollout status` makes, once the generation has been observed. */
export function looksRolledOut(status: Omit<DeploymentStatus, "conditions">, wanted: number): boolean {
  const { replicas, updatedReplicas, availableReplicas } = status;
  return updatedReplicas >= wanted && replicas <= updatedReplicas && availableReplicas >= updatedReplicas;
}
