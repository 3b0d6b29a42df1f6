import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf, UserError } from "@skerry/kube";
import * as z from "zod";
import { Descriptor, INDEX_TYPE, MAX_MANIFEST_BYTES, mismatch, verified } from "./content.ts";

const NAME = "org.opencontainers.image.ref.name";
const Index = z.object({ manifests: z.array(Descriptor) });

/** An OCI image layout on disk. A file appears whole or not at all, and an image is named only when it is whole. */
export class Layout {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  async create(): Promise<void> {
    await mkdir(this.#dir, { recursive: true });
    const marker = join(this.#dir, "oci-layout");
    if (!existsSync(marker) && (await readdir(this.#dir)).length > 0)
      throw new UserError(`${this.#dir} holds other files`, "Name a new or empty folder with --dir.");
    await writeFile(marker, JSON.stringify({ imageLayoutVersion: "1.0.0" }));
    await mkdir(join(this.#dir, "blobs", "sha256"), { recursive: true });
  }

  /** By name. */
  async images(): Promise<Map<string, Descriptor>> {
    const file = join(this.#dir, "index.json");
    if (!existsSync(file)) return new Map();
    try {
      const { manifests } = Index.parse(JSON.parse((await readFile(file, "utf8")).replace(/^\uFEFF/, "")));
      return new Map(manifests.map((entry) => [entry.annotations?.[NAME] ?? entry.digest, entry]));
    } catch (error) {
      const cause = error instanceof z.ZodError ? "it is no index of images" : messageOf(error);
      throw new UserError(`cannot read ${file}: ${cause}`, "Delete it, and run `skerry images pull` again.");
    }
  }

  async name(name: string, root: Descriptor): Promise<void> {
    const manifests = [
      ...(await this.images()).set(name, { ...root, annotations: { [NAME]: name } }).values(),
    ];
    const index = JSON.stringify({ schemaVersion: 2, mediaType: INDEX_TYPE, manifests }, undefined, 2);
    await this.#replace(join(this.#dir, "index.json"), [Buffer.from(index)]);
  }

  read(descriptor: Descriptor): AsyncIterable<Uint8Array> {
    const file = this.#fileOf(descriptor);
    if (existsSync(file)) return verified(createReadStream(file), descriptor, this.#dir);
    throw new UserError(
      `${this.#dir} lacks ${descriptor.digest}`,
      "Copy the whole folder, or run `skerry images pull` again.",
    );
  }

  async manifest(descriptor: Descriptor): Promise<Buffer> {
    if (descriptor.size > MAX_MANIFEST_BYTES) throw mismatch(descriptor.digest, this.#dir);
    return buffer(this.read(descriptor));
  }

  async check(descriptor: Descriptor, signal: AbortSignal): Promise<void> {
    for await (const _ of this.read(descriptor)) signal.throwIfAborted();
  }

  /** The bytes must fail by themselves if they are wrong. */
  write(descriptor: Descriptor, bytes: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    return this.#replace(this.#fileOf(descriptor), bytes);
  }

  #fileOf({ digest }: Descriptor): string {
    return join(this.#dir, "blobs", ...digest.split(":"));
  }

  async #replace(file: string, bytes: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    const draft = join(this.#dir, `.draft-${process.pid}`);
    try {
      await pipeline(bytes, createWriteStream(draft, { flush: true }));
      await rename(draft, file);
    } finally {
      await rm(draft, { force: true });
    }
  }
}
