/** The tables of every version of the store, and the logs under their default names. */
export const OWN_TABLES =
  /^freshness_((tenant_)?log|schema|definitions|discovered|readings|history|incidents|notices|revision|watches|outbox|alert\w*|deliveries)$/;
