import { expect, test } from "vitest";
import { rankTimeColumns } from "../../../packages/server/probe/time-column.js";

const pick = (columns) =>
  rankTimeColumns(
    columns.split(", ").map((column) => {
      const [name, kind = "instant"] = column.split(":");
      return { name, kind, indexed: null };
    }),
  )[0]?.name;

test.each([
  ["created_at, updated_at, _loaded_at", "_loaded_at"],
  ["updated_at, _fivetran_synced", "_fivetran_synced"],
  ["expires_at, fetched_at", "fetched_at"],
  ["fetched_at, updated_at", "updated_at"],
  ["created_at, email_updated_at, updated_at", "updated_at"],
  ["ExpiresAt, LastModifiedDate", "LastModifiedDate"],
  ["created_by:text, created_at:text", "created_at"],
  ["load_date:date, loaded_at", "loaded_at"],
  ["updated_at, _dlt_id:text, _dlt_load_id:text", "_dlt_load_id"],
  ["_hoodie_commit_seqno:text, _hoodie_commit_time:text, created_at", "_hoodie_commit_time"],
  ["updated_at, flow_published_at", "flow_published_at"],
  ["updated_at, __ts_ms:number", "__ts_ms"],
  ["updated_at:text, _FIVETRAN_SYNCED:text", "_FIVETRAN_SYNCED"],
  ["createddate, lastmodifieddate", "lastmodifieddate"],
  ['CREATED_AT, "updatedAt"', '"updatedAt"'],
  ["load_id:text, batch_id:number", undefined],
  ["last_success_at, updated_at", "last_success_at"],
  ["last_sync_at, last_successful_sync_at", "last_successful_sync_at"],
  ["updatedAt, lastSucceededAt", "lastSucceededAt"],
  ["updated_at:text, last_success:text", "last_success"],
  ["sync_succeeded_at, sync_started_at", "sync_succeeded_at"],
  ["last_successful_login_at, updated_at", "updated_at"],
  ["success:number, updated_at", "updated_at"],
  ["last_sync_attempt_at, sync_failed_at, created_at", "created_at"],
  ["id:number, finished_at", "finished_at"],
  ["created_at, started_at, completed_at", "completed_at"],
  ["completedAt:text", "completedAt"],
  ["started_at, finished_at, status:text", undefined],
  ["created_at, finished_at, error_message:text", undefined],
  ["sync_started_at, sync_completed_at, exit_code:number", undefined],
  ["last_success_at, finished_at, status:text", "last_success_at"],
  ["_fivetran_synced, finished_at, status:text", "_fivetran_synced"],
  ["updated_at, completed_at, status:text", "updated_at"],
  ["updated_at, trial_started_at, onboarding_finished_at, status:text", "updated_at"],
  ["bucket, total:number", "bucket"],
  ["bucket:text, key:text", undefined],
  ["id:number, ts:number", "ts"],
  ["expires_at, birth_date:date, due_date:date, valid_until", undefined],
  ["next_sync_at, scheduled_load_time, deleted_at, password_changed_at", undefined],
  ["download_count:number, updated_by:text, is_loaded:other, ship_date:date", undefined],
])("of %s, auto picks %s", (columns, picked) => {
  expect(pick(columns)).toBe(picked);
});
