openapi: 3.1.0
info:
  title: freshness-kit
  version: "1"
  description: >
    How old each dataset is. Every answer is JSON with Cache-Control no-store, and every instant is
    ISO 8601 in UTC. Each operation's x-action is the action that the server's authorize function is
    asked about; on a public server only read is open. Where the server has tenants, it finds the
    tenant of each request itself, and never takes one from the query or the body.
  license: { name: MIT, identifier: MIT }
servers:
  - url: /api/freshness
paths:
  /:
    get:
      operationId: getSnapshot
      summary: The cached snapshot
      description: An id that is not configured comes back as an unknown source.
      x-action: read
      parameters:
        - $ref: "#/components/parameters/dashboard"
        - $ref: "#/components/parameters/sources"
        - name: check
          in: query
          description: A reader's "Check again". It checks at most once a second, and never where that is billed.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: The snapshot, also while a database is down.
          content: { application/json: { schema: { $ref: "#/components/schemas/Snapshot" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/Malformed" }
  /v1/datasets:
    get:
      operationId: listDatasets
      summary: Stored readings, at no cost to a source
      x-action: read
      parameters:
        - $ref: "#/components/parameters/dashboard"
        - $ref: "#/components/parameters/sources"
      responses:
        "200":
          description: The datasets in scope.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [now, datasets]
                properties:
                  now: { $ref: "#/components/schemas/Instant" }
                  datasets: { type: array, items: { $ref: "#/components/schemas/Dataset" } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Malformed" }
  /v1/datasets/{id}:
    get:
      operationId: getDataset
      summary: One stored reading, at no cost to its source
      x-action: read
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { $ref: "#/components/responses/Dataset" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Malformed" }
  /v1/datasets/{id}/freshness:
    get:
      operationId: measureDataset
      summary: A new reading
      x-action: measure
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200": { $ref: "#/components/responses/Dataset" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Malformed" }
  /v1/datasets/{id}/loads:
    post:
      operationId: recordLoad
      summary: Record a finished load
      description: Writes the log, or measures a probed source, and answers with the new reading.
      x-action: record
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        description: At most 16 KiB. A probed source needs no body.
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                asOf:
                  type: [string, number]
                  description: The newest record of the load. Required for a source in the log.
                  examples: ["2026-06-15T12:00:00Z"]
                replace:
                  type: boolean
                  default: false
                  description: Lets an older asOf move the log back.
                failed:
                  type: boolean
                  default: false
                  description: The run failed and loaded nothing. Needs a store.
      responses:
        "200": { $ref: "#/components/responses/Dataset" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BadRequest" }
        "415": { $ref: "#/components/responses/BadRequest" }
        "422": { $ref: "#/components/responses/Malformed" }
        "503":
          description: The log could not be written. Send the request again.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /v1/datasets/{id}/history:
    get:
      operationId: getHistory
      summary: Past readings and incidents, from the store
      x-action: history
      parameters:
        - $ref: "#/components/parameters/id"
        - name: from
          in: query
          description: "Default: a day before `to`."
          schema: { type: string, examples: ["2026-06-15T12:00:00Z", "2026-06-15"] }
        - name: to
          in: query
          description: "Default, and at most: now."
          schema: { type: string }
        - name: limit
          in: query
          description: The most readings, and the most incidents.
          schema: { type: integer, minimum: 1, maximum: 5000, default: 500 }
      responses:
        "200":
          description: The history.
          content: { application/json: { schema: { $ref: "#/components/schemas/History" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404":
          description: No such dataset (`not-found`), or no store is configured (`no-store`).
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "422": { $ref: "#/components/responses/Malformed" }
        "503":
          description: The store could not be read.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /v1/datasets/{id}/notice:
    put:
      operationId: setNotice
      summary: Tell a dataset's readers what its owner knows
      description: Replaces the last notice. A tenant can set only its own, on a per-tenant dataset.
      x-action: notice
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: { type: string, minLength: 1, maxLength: 500 }
                url:
                  type: [string, "null"]
                  description: http, https, or a path on the same site.
                from:
                  type: [string, number, "null"]
                  description: The start of planned maintenance. Needs until.
                until:
                  type: [string, number, "null"]
                  description: "Default: the notice ends with the incident during which it was set."
                  examples: ["2026-06-15T15:00:00Z"]
                mute:
                  type: boolean
                  default: false
                  description: Holds alerts back. Needs until.
                allTenants:
                  type: boolean
                  default: false
                  description: For every tenant of a per-tenant dataset.
      responses:
        "200": { $ref: "#/components/responses/Dataset" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "413": { $ref: "#/components/responses/BadRequest" }
        "415": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404":
          description: No such dataset (`not-found`), or no store is configured (`no-store`).
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "422": { $ref: "#/components/responses/Malformed" }
        "503":
          description: The store could not be written. Send the request again.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    delete:
      operationId: endNotice
      summary: End a dataset's notice
      description: Succeeds also where there is none.
      x-action: notice
      parameters:
        - $ref: "#/components/parameters/id"
        - name: allTenants
          in: query
          description: Ends the notice that was set for every tenant.
          schema: { type: boolean, default: false }
      responses:
        "200": { $ref: "#/components/responses/Dataset" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404":
          description: No such dataset (`not-found`), or no store is configured (`no-store`).
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "422": { $ref: "#/components/responses/Malformed" }
        "503":
          description: The store could not be written. Send the request again.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /v1/dashboards:
    get:
      operationId: listDashboards
      summary: Each dashboard's roll-up, from stored readings
      description: With a scope, only the dashboards whose sources all lie within it.
      x-action: read
      parameters:
        - $ref: "#/components/parameters/dashboard"
        - $ref: "#/components/parameters/sources"
      responses:
        "200":
          description: The dashboards.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [now, dashboards]
                properties:
                  now: { $ref: "#/components/schemas/Instant" }
                  dashboards:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, status, worst, sources]
                      properties:
                        id: { type: string }
                        status: { $ref: "#/components/schemas/Status" }
                        worst: { type: [string, "null"] }
                        sources: { type: array, items: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/Malformed" }
  /v1/dashboards/{id}:
    get:
      operationId: getDashboard
      summary: One dashboard under its own SLAs, from stored readings
      x-action: read
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: The dashboard.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, now, status, worst, datasets]
                properties:
                  id: { type: string }
                  now: { $ref: "#/components/schemas/Instant" }
                  status: { $ref: "#/components/schemas/Status" }
                  worst: { type: [string, "null"] }
                  datasets: { type: array, items: { $ref: "#/components/schemas/Dataset" } }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Malformed" }
components:
  parameters:
    id:
      name: id
      in: path
      required: true
      description: No comma, no control character, and no space at either end.
      schema: { type: string, minLength: 1, maxLength: 200 }
    dashboard:
      name: dashboard
      in: query
      description: Not together with sources. With neither, every source is in scope.
      schema: { type: string, minLength: 1, maxLength: 200 }
    sources:
      name: sources
      in: query
      explode: false
      schema: { type: array, maxItems: 1000, items: { type: string, maxLength: 200 } }
  responses:
    Dataset:
      description: The dataset. A check that failed is status UNKNOWN, not an HTTP error.
      content: { application/json: { schema: { $ref: "#/components/schemas/Dataset" } } }
    BadRequest:
      description: The query or the body cannot be used.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Forbidden:
      description: >
        The action is closed or was refused (`forbidden`), needs a tenant that the request lacks
        (`no-tenant`), or would change what all tenants see (`shared`).
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    NotFound:
      description: The id is not configured.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Malformed:
      description: An id or a value is malformed.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  schemas:
    Instant:
      type: string
      format: date-time
    MaybeInstant:
      type: [string, "null"]
      format: date-time
    Status:
      enum: [fresh, warning, stale, unknown]
    Reason:
      enum:
        - no-record
        - no-rows
        - too-few-rows
        - missing-group
        - no-time-column
        - no-time-zone
        - query-time
        - modified-time-only
        - unreadable-timestamp
        - future-timestamp
        - not-found
        - not-configured
        - no-tenant
        - upstream-unknown
        - query-failed
        - unreachable
        - timeout
        - checking
        - first-load
        - paused
    Snapshot:
      type: object
      additionalProperties: false
      required: [version, now, dashboard, status, worst, sources]
      properties:
        version: { const: 1 }
        now: { $ref: "#/components/schemas/Instant" }
        dashboard: { type: [string, "null"] }
        tenant: { type: string, description: Whose data this is. Its sources then have no owner. }
        status: { $ref: "#/components/schemas/Status" }
        worst: { type: [string, "null"], description: The id that decided the status. }
        sources: { type: array, items: { $ref: "#/components/schemas/SourceFreshness" } }
    SourceFreshness:
      type: object
      additionalProperties: false
      required:
        [
          id,
          label,
          owner,
          status,
          asOf,
          asOfDay,
          lastLoadedAt,
          measuredAt,
          dueAt,
          warnAt,
          staleAt,
          hasSla,
          problem,
        ]
      properties:
        id: { type: string }
        label: { type: string }
        owner: { type: [string, "null"] }
        status: { $ref: "#/components/schemas/Status" }
        asOf: { $ref: "#/components/schemas/MaybeInstant", description: The newest record. }
        asOfDay:
          { type: [string, "null"], format: date, description: Set where the value is only a date. }
        asOfMonth:
          {
            type: string,
            pattern: "^\\d{4}-\\d{2}$",
            description: Set where the value is only a month.,
          }
        syncedAt:
          $ref: "#/components/schemas/Instant"
          description: Until when a sync shows that no newer record came. It is judged in place of asOf.
        lastSyncAt:
          $ref: "#/components/schemas/Instant"
          description: Only where syncs go on past quietFor and bring nothing. The last of them.
        failedAt:
          $ref: "#/components/schemas/Instant"
          description: A failed run that is later than the last load or sync. It changes no status.
        lastLoadedAt: { $ref: "#/components/schemas/MaybeInstant", description: When rows landed. }
        measuredAt: { $ref: "#/components/schemas/MaybeInstant", description: When asOf was read. }
        dueAt:
          {
            $ref: "#/components/schemas/MaybeInstant",
            description: The scheduled run that is awaited.,
          }
        warnAt: { $ref: "#/components/schemas/MaybeInstant" }
        staleAt: { $ref: "#/components/schemas/MaybeInstant" }
        hasSla:
          { type: boolean, description: "False for reference data, which stays out of roll-ups." }
        businessLimitMs:
          {
            type: integer,
            description: The first limit of an SLA that runs only in business hours.,
          }
        problem:
          type: [object, "null"]
          additionalProperties: false
          required: [reason, meaning]
          properties:
            reason: { $ref: "#/components/schemas/Reason" }
            meaning: { type: string }
        revision:
          type: string
          description: Opaque. It changes when the data is seen to change, and is the same from every replica.
        groups:
          description: Only for a source that is read by groups.
          type: object
          additionalProperties: false
          required: [count, oldest]
          properties:
            count: { type: integer, minimum: 0 }
            oldest:
              description: Those with no reading first.
              type: array
              maxItems: 10
              items: { $ref: "#/components/schemas/Group" }
        isThin:
          description: Only with minRows. Rows are arriving in time, but too few of them.
          type: boolean
        upstream:
          description: The root cause, where this source was built from one that was late or unknown.
          type: object
          additionalProperties: false
          required: [id, label]
          properties:
            id: { type: string }
            label: { type: string }
        notice: { $ref: "#/components/schemas/Notice" }
    Group:
      type: object
      additionalProperties: false
      required: [key, asOf, warnAt, staleAt]
      properties:
        key: { type: [string, "null"], description: Null for the rows whose column is NULL. }
        asOf: { $ref: "#/components/schemas/MaybeInstant" }
        warnAt: { $ref: "#/components/schemas/MaybeInstant" }
        staleAt: { $ref: "#/components/schemas/MaybeInstant" }
    Notice:
      description: An owner's words to readers. It never changes a status.
      type: object
      additionalProperties: false
      required: [text, url, from, until]
      properties:
        text: { type: string, description: Plain text. }
        url: { type: [string, "null"] }
        from: { $ref: "#/components/schemas/MaybeInstant" }
        until: { $ref: "#/components/schemas/MaybeInstant" }
    Dataset:
      type: object
      additionalProperties: false
      required:
        [
          id,
          status,
          meaning,
          asOf,
          asOfSource,
          asOfMeasuredAt,
          lastLoadedAt,
          lastLoadedSource,
          refresh,
          freshness,
        ]
      properties:
        id: { type: string }
        status:
          enum: [MEASURED, NO_TIME_COLUMN, UNKNOWN]
          description: Whether there is a reading. Whether it is recent enough is freshness.status.
        meaning: { type: string }
        asOf: { $ref: "#/components/schemas/MaybeInstant" }
        asOfSource: { enum: [column_max, probed_column_max, freshness_log, custom, null] }
        asOfMeasuredAt: { $ref: "#/components/schemas/MaybeInstant" }
        lastLoadedAt: { $ref: "#/components/schemas/MaybeInstant" }
        lastLoadedSource: { enum: [loaded_at_column, freshness_log, custom, null] }
        refresh:
          type: object
          additionalProperties: false
          required: [kind, nextAt, meaning]
          properties:
            kind: { enum: [scheduled, unscheduled, never] }
            nextAt: { $ref: "#/components/schemas/MaybeInstant" }
            meaning: { type: string }
        freshness: { $ref: "#/components/schemas/SourceFreshness" }
    History:
      type: object
      additionalProperties: false
      required: [source, from, to, timeMs, isMerged, readings, incidents, incidentCount]
      properties:
        source: { type: string }
        tenant: { type: string, description: "The tenant of the request, as in a snapshot." }
        from: { $ref: "#/components/schemas/Instant" }
        to: { $ref: "#/components/schemas/Instant" }
        timeMs:
          description: Time in each status, under the source's own SLA. Time that nobody checked is unobserved.
          type: object
          required: [fresh, warning, stale, unknown, unobserved]
          additionalProperties: { type: integer, minimum: 0 }
        isMerged:
          description: There were more readings than `limit`. Neighbours are merged, and show the facts of their worst.
          type: boolean
        readings:
          description: Oldest first. Time between two readings is unobserved.
          type: array
          items: { $ref: "#/components/schemas/PastReading" }
        incidents:
          description: Open ones first, then newest first.
          type: array
          items: { $ref: "#/components/schemas/Incident" }
        incidentCount:
          description: How many there are in the period. More than are listed where `limit` cut them.
          type: integer
    PastReading:
      type: object
      additionalProperties: false
      required:
        [from, to, status, maxAgeMs, observedMs, asOf, lastLoadedAt, warnAt, staleAt, reason]
      properties:
        from: { $ref: "#/components/schemas/Instant" }
        to: { $ref: "#/components/schemas/Instant" }
        status: { $ref: "#/components/schemas/Status", description: The worst in this time. }
        maxAgeMs: { type: [integer, "null"], description: The highest age of `syncedAt` or `asOf`. }
        observedMs:
          type: integer
          description: Less than `to` minus `from` only where readings were merged across a gap.
        asOf: { $ref: "#/components/schemas/MaybeInstant" }
        syncedAt: { $ref: "#/components/schemas/MaybeInstant" }
        lastLoadedAt: { $ref: "#/components/schemas/MaybeInstant" }
        warnAt: { $ref: "#/components/schemas/MaybeInstant" }
        staleAt: { $ref: "#/components/schemas/MaybeInstant" }
        reason: { oneOf: [{ $ref: "#/components/schemas/Reason" }, { type: "null" }] }
    Incident:
      description: Opened by a monitor, under the strictest SLA that the source is held to.
      type: object
      additionalProperties: false
      required:
        [
          source,
          tenant,
          since,
          openedAt,
          endedAt,
          status,
          reason,
          dashboard,
          freshSince,
          upstream,
          isRemoved,
        ]
      properties:
        source: { type: string }
        tenant: { type: [string, "null"], description: Null for a shared source. }
        dashboard:
          type: [string, "null"]
          description: The dashboard whose limit it is under. Null for the source's own.
        freshSince:
          $ref: "#/components/schemas/MaybeInstant"
          description: Set while it is held open, though the source is fresh again.
        upstream: { type: [string, "null"], description: The id of the root cause. }
        isRemoved: { type: boolean, description: It ended because its source or tenant went away. }
        since:
          $ref: "#/components/schemas/Instant"
          description: When the limit passed, or the reading was lost.
        openedAt: { $ref: "#/components/schemas/Instant" }
        endedAt:
          $ref: "#/components/schemas/MaybeInstant"
          description: Null while it is open. If it ended while no monitor ran, when one last saw it.
        unobservedMs:
          type: integer
          description: Time within it for which no monitor ran and nothing shows trouble.
        status: { enum: [warning, stale, unknown], description: The worst that it got. }
        reason: { oneOf: [{ $ref: "#/components/schemas/Reason" }, { type: "null" }] }
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error:
          type: object
          additionalProperties: false
          required: [code, message]
          properties:
            code: { type: string }
            message: { type: string }
