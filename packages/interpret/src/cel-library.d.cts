export declare function loadLibrary(): typeof import(
  "@bufbuild/cel",
  { with: { "resolution-mode": "import" } }
) &
  typeof import("@bufbuild/cel/ext", { with: { "resolution-mode": "import" } });
