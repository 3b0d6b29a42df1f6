import { bundleAfresh } from "./bundle.mjs";

await bundleAfresh();
