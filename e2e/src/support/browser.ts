import { existsSync } from "node:fs";
import { type Browser, chromium } from "playwright-core";

const executablePath = process.env["SKERRY_TEST_CHROMIUM"] || "/usr/bin/chromium";

/** Why no browser can be started, if none can. */
export const NO_BROWSER = existsSync(executablePath)
  ? undefined
  : `there is no ${executablePath}: install Chromium, or name it in SKERRY_TEST_CHROMIUM`;

export const DESKTOP = { width: 1360, height: 800 };

/** The caller's own handlers of signals close it. */
export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({ executablePath, handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false });
