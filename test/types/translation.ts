// Never run: the type checker is the test.
import { de, type Translation } from "../../packages/locales/index.js";

const { synced: _synced, reloadFailed: _reloadFailed, ...withoutNewer } = de;
const { stale: _stale, ...withoutStale } = de;

export const older: Translation = withoutNewer;
export const whole: Required<Translation> = de;
// @ts-expect-error -- the newer messages are missing
export const notWhole: Required<Translation> = withoutNewer;
// @ts-expect-error -- a message is missing
export const incomplete: Translation = withoutStale;
