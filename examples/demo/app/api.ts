/** Gets JSON from the demo's server, or posts `body` to it. */
export async function api<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(
    `/api/${path}`,
    body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    },
  );
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}
