import { ACCOUNT_DIALECTS, openAccount } from "../databases/suite/account.js";
import { describeEngine } from "../databases/suite/index.js";

// The shared suite on an account of your own, which may bill for it:
//   FRESHNESS_TEST_URL='snowflake://user@account/scratch/empty?privateKeyPath=key.p8&warehouse=xs' npm run test:account

const url = process.env.FRESHNESS_TEST_URL ?? "";
const dialect = ACCOUNT_DIALECTS[url.split(":")[0]];
if (!dialect) {
  const schemes = Object.keys(ACCOUNT_DIALECTS).join(", ");
  throw new Error(`set FRESHNESS_TEST_URL to the URL of an empty schema on one of ${schemes}`);
}

// An account may be in UTC.
const ofAccount = { ...dialect, hasServerZone: false };

describeEngine(`${dialect.name} at FRESHNESS_TEST_URL`, ofAccount, () => openAccount(url));
