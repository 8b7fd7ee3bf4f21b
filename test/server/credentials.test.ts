import { expect, test } from "vitest";
import { instance } from "./support.js";

test.each([
  "postgres://app:s3cret@db.example.com/shop",
  "https://s3cret@example.com/status",
  "https://example.com/status?access_token=s3cret&page=1",
  "https://example.com/status?client_secret=s3cret",
  "https://example.com/status?key=s3cret",
  "https://example.com/a.json?X-Amz-Signature=s3cret",
  "PGPASSWORD=s3cret psql -h example.com",
  "host=example.com password='my s3cret'",
  '{"host":"example.com","password": "my s3cret"}',
])("onError hears the host but not the secret in %s", async (text) => {
  const read = () => Promise.reject(new Error(`cannot open ${text}`));
  const { only, errors } = instance({ sources: { orders: { sla: "1h", read } } });
  await only("orders");
  expect(errors[0].message).toContain("example.com");
  expect(errors[0].message).not.toContain("s3cret");
});
