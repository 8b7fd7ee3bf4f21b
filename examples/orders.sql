-- The table that the framework examples read. Its newest row is five hours old, so they start stale.
CREATE TABLE orders (id serial PRIMARY KEY, updated_at timestamptz NOT NULL DEFAULT now());
CREATE INDEX ON orders (updated_at);
INSERT INTO orders (updated_at) SELECT now() - hours * interval '1 hour' FROM generate_series(5, 7) AS hours;
