import manifest from "../../../package.json" with { type: "json" };

export const RELEASE = manifest.version;
