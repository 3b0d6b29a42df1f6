import * as z from "zod";
import { OPAQUE, rules } from "../definition.ts";
import { ClusterName } from "../names.ts";
import { LabelSelector } from "./label-selector.ts";

const PATH_STEP = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*";
const HOST_LABEL = "[A-Za-z0-9]+(-+[A-Za-z0-9]+)*";
const PORT = ":[0-9]+";
const HOST = `(localhost|${HOST_LABEL}([.]${HOST_LABEL})+|\\[[0-9A-Fa-f:]+\\])(${PORT})?|${HOST_LABEL}${PORT}`;

/** Docker's grammar. The hub checks a literal part against it, and rendering one that had variables. */
export const IMAGE_PARTS = {
  registry: {
    pattern: `^((${HOST})(/${PATH_STEP})*)?$`,
    message: "must be a host with a dot or a port, such as mirror.example.test:5000, and may end in a path",
  },
  repository: {
    pattern: `^${PATH_STEP}(/${PATH_STEP})*$`,
    message: "must be a lower-case path with no tag, such as team/web",
  },
  tag: {
    pattern: "^([A-Za-z0-9_][-A-Za-z0-9_.]{0,127})?$",
    message: "must be at most 128 letters, digits, dots, dashes and underscores, such as v1.2",
  },
  digest: {
    pattern: "^([A-Za-z][A-Za-z0-9]*([-_+.][A-Za-z][A-Za-z0-9]*)*:[0-9A-Fa-f]{32,})?$",
    message: "must be an algorithm and a hash, such as sha256: and 64 hexadecimal digits",
  },
} as const;

function imagePart(part: keyof typeof IMAGE_PARTS, description: string) {
  const { pattern, message } = IMAGE_PARTS[part];
  const rule = `self.contains('\${') || self.matches(${JSON.stringify(pattern)})`;
  return z.string().max(255).meta(rules({ rule, message })).optional().describe(description);
}

const containers = (absent: string) =>
  z
    .array(z.string().min(1).max(63))
    .min(1)
    .max(64)
    .optional()
    .describe(
      `Containers or init containers, by name. One that a workload lacks is skipped. Absent: ${absent}.`,
    );

const Words = z.array(z.string()).max(256).optional();
const Texts = z.record(z.string(), z.string()).optional();

const Image = z.object({
  registry: imagePart("registry", "The host, with a port and a path if need be. Empty: removes it."),
  repository: imagePart("repository", "All that is between the registry and the tag."),
  tag: imagePart("tag", "The tag. The image's digest goes, since it would win. Empty: removes only the tag."),
  digest: imagePart("digest", "The digest. Empty: removes it."),
  containers: containers("all of both"),
  skipInitContainers: z
    .boolean()
    .optional()
    .describe("Without containers: leaves the init containers alone."),
});

const WordEdits = z.object({
  set: Words.describe("Replaces the list, before the other edits. Empty: the image's own is used."),
  remove: Words.describe("Takes out every entry that equals one of these."),
  prepend: Words.describe("Goes before the entries."),
  append: Words.describe("Goes after the entries."),
  containers: containers("all but the init containers"),
});

const MapEdits = z.object({
  set: Texts.describe("Keys to add or replace."),
  remove: Words.describe("Keys to take out, if they are there and are not set here."),
  onlyExisting: z.boolean().optional().describe("Makes set replace the keys that are there, and add none."),
});

const Env = z.object({
  set: Texts.describe("Variables to add or replace, with their values."),
  valueFrom: z
    .record(z.string(), z.looseObject({}).meta(OPAQUE))
    .optional()
    .describe("Variables to add or replace, each with a source as in a pod, such as a secretKeyRef."),
  remove: Words.describe("Variables to take out, if they are there and are not set here."),
  onlyExisting: z
    .boolean()
    .optional()
    .describe("Makes set and valueFrom replace the variables that are there, and add none."),
  containers: containers("all of both"),
});

// A regular expression in CEL, once for each operation, would cost more than an API server allows.
const Pointer = z
  .string()
  .max(1024)
  .regex(/^([^~]|~[01])*$/)
  .meta(
    rules({
      rule: "self == '' || self.startsWith('/')",
      message:
        "must be a JSON pointer such as /spec/replicas, with ~1 for a slash in a key and ~0 for a tilde",
    }),
  );

const VALUELESS = ["remove", "move", "copy"];

const PatchOperation = z
  .object({
    op: z.enum(["add", "remove", "replace", "move", "copy", "test"]).describe("What to do."),
    path: Pointer.describe("Where, as a JSON pointer."),
    from: Pointer.optional().describe("The source, for move and copy."),
    value: z
      .unknown()
      .meta({ ...OPAQUE, nullable: true })
      .optional()
      .describe("The value, for add, replace and test."),
  })
  .refine(({ op, value }) => value !== undefined || VALUELESS.includes(op), {
    path: ["value"],
    message: "is needed for add, replace and test",
  })
  .meta({
    ...rules({
      rule: "(self.op == 'move' || self.op == 'copy') == has(self.from)",
      message: "move and copy need from, and the other operations take none",
      fieldPath: ".from",
    }),
    // The refinement again. CEL cannot see a field that has no type.
    anyOf: [{ required: ["value"], properties: { op: {} } }, { properties: { op: { enum: VALUELESS } } }],
  });
export type PatchOperation = z.infer<typeof PatchOperation>;

const Patch = z.array(PatchOperation).min(1).max(128);

const FieldPatch = z.object({
  path: Pointer.describe("The string field, as a JSON pointer such as /data/config.yaml."),
  format: z
    .enum(["JSON", "YAML"])
    .optional()
    .describe("What the field holds. Absent: JSON if it starts with a brace or a bracket, and else YAML."),
  patch: Patch.describe("A JSON patch of the document in the field."),
});

/** The overriders apply in the order in which they are listed. */
export const OverrideRule = z.object({
  clusters: z
    .array(ClusterName)
    .min(1)
    .max(1000)
    .optional()
    .describe("The members that the rule is for. Absent: every member."),
  clusterSelector: LabelSelector.optional().describe("Labels that a member must have as well."),
  image: Image.optional().describe("Changes parts of the containers' images."),
  command: WordEdits.optional().describe("Edits the containers' commands."),
  args: WordEdits.optional().describe("Edits the containers' arguments."),
  env: Env.optional().describe("Edits the containers' environment variables."),
  labels: MapEdits.optional().describe("Edits the object's own labels, not those of its pods."),
  annotations: MapEdits.optional().describe("Edits the object's own annotations, not those of its pods."),
  jsonPatch: Patch.optional().describe("A JSON patch (RFC 6902) of the object."),
  fieldPatch: z
    .array(FieldPatch)
    .min(1)
    .max(16)
    .optional()
    .describe("Patches of YAML or JSON that is held in string fields."),
});
export type OverrideRule = z.infer<typeof OverrideRule>;
