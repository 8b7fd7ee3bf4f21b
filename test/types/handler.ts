import { createServer } from "node:http";
import express from "express";
import Fastify from "fastify";
import { createFreshness, createHandler, toNodeListener } from "../../packages/server/index.js";

const freshness = createFreshness({ sources: {} });
const handler = createHandler(freshness, { authorize: () => true, tenant: async () => 7 });

// @ts-expect-error A handler needs authorize or public: true.
createHandler(freshness);
// @ts-expect-error A tenant's data is not public.
createHandler(freshness, { public: true, tenant: () => "acme" });

interface NextContext {
  params: Promise<{ path?: string[] }>;
}

export const nextRoute: (request: Request, context: NextContext) => Promise<Response> = handler;

// A Next.js build also infers the second parameter, and takes only its own context or none.
type SecondOf<F> = F extends (...args: [never, infer Second]) => unknown ? Second : never;
export const isAnyContextTaken: unknown extends SecondOf<typeof handler> ? true : false = true;

export const worker = {
  fetch: (request: Request, _: unknown, context: { waitUntil(work: Promise<unknown>): void }) =>
    handler(request, context),
};

createServer(toNodeListener(handler));
express().use("/api/freshness", toNodeListener(handler));
Fastify().all("/api/freshness*", toNodeListener(handler));
