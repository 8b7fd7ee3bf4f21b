-- The table that the framework examples read. Its newest row is five hours old, so they start stale.
CREATE TABLE orders (
  id serial PRIMARY KEY,
  workspace text NOT NULL DEFAULT 'acme',
  region text NOT NULL DEFAULT 'Europe',
  product text NOT NULL DEFAULT 'Tea',
  channel text NOT NULL DEFAULT 'Web',
  updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders (updated_at);
CREATE INDEX ON orders (workspace, updated_at);
INSERT INTO orders (region, product, channel, updated_at) VALUES
  ('Europe', 'Coffee', 'Web', now() - interval '5 hours'),
  ('Europe', 'Tea', 'Shop', now() - interval '6 hours'),
  ('Asia', 'Coffee', 'Web', now() - interval '7 hours');
