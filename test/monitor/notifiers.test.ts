import { execSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { alertmanager, email, slack, webhook } from "../../packages/monitor/index.js";
import { receiver, world } from "./support.js";

const late = (notify, source = {}) => world({ a: { sla: "1h", ...source } }).boot({ notify });
const logOf = ({ errors }) => errors.map(({ message }) => message).join("\n");

describe("webhook", () => {
  const sign = (key, { headers, body }) => {
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    return `v1,${createHmac("sha256", key).update(signed).digest("base64")}`;
  };

  test.each([
    ["s3cret\n", "s3cret"],
    [`whsec_${btoa("\xff\x00key".repeat(5))}`, Buffer.from("\xff\x00key".repeat(5), "latin1")],
  ])("signs the id, the time and the body with %j", async (secret, key) => {
    const { url, requests } = await receiver();
    const { alerts } = await late(webhook({ url, secret }), { label: "Aufträge" }).at(61);
    const [{ headers, json }] = requests;
    expect(json).toEqual({ ...alerts[0], incidentCount: 1 });
    expect(headers["webhook-id"]).toBe(alerts[0].id);
    expect(headers["webhook-signature"]).toBe(sign(key, requests[0]));
    expect(Math.abs(headers["webhook-timestamp"] - Date.now() / 1000)).toBeLessThan(300);
  });

  test.each([[""], [7]])("in place of %j, suggests a secret that verifies", async (mistake) => {
    const { url, requests } = await receiver();
    let command;
    try {
      webhook({ url, secret: mistake });
    } catch (error) {
      [, command] = /`(.*)`/.exec(error.message);
    }
    const secret = execSync(command, { encoding: "utf8" }).trim();
    await late(webhook({ url, secret }), { label: "Aufträge" }).at(61);
    const [{ body, headers, json }] = requests;
    expect(new Webhook(secret).verify(body, headers)).toEqual(json);
  });

  test("signs with any other secret as the library's raw format does", async () => {
    const { url, requests } = await receiver();
    const secret = "0123456789abcdef".repeat(4);
    await late(webhook({ url, secret })).at(61);
    const [{ body, headers, json }] = requests;
    expect(new Webhook(secret, { format: "raw" }).verify(body, headers)).toEqual(json);
  });

  test("sends its headers, and a login in the URL as Basic", async () => {
    const { url, requests } = await receiver();
    const login = url.replace("//", "//me:p%40ss%C3%A4@");
    await late(webhook({ url: `${login}/in?k=1`, headers: { "X-Team": "x" } })).at(61);
    const authorization = `Basic ${Buffer.from("me:p@ssä").toString("base64")}`;
    expect(requests).toMatchObject([
      { path: "/in?k=1", headers: { authorization, "x-team": "x" } },
    ]);
  });

  test("keeps an outage's body small", async () => {
    const { url, requests } = await receiver();
    const read = () => Promise.reject(new Error("down"));
    const sources = Array.from({ length: 400 }, (_, at) => [`s${at}`, { sla: "1h", read }]);
    await world(Object.fromEntries(sources))
      .boot({ notify: webhook(url), confirmAfter: "0s" })
      .at(0);
    expect(requests).toMatchObject([{ json: { incidentCount: 400 } }]);
    expect(requests[0].json.moreSources).toHaveLength(350);
    expect(requests[0].body.length).toBeLessThan(100_000);
  });

  test("does not follow a redirect", async () => {
    const target = await receiver();
    const { url } = await receiver((out) => out.writeHead(307, { location: target.url }).end());
    const app = late(webhook(url));
    expect((await app.at(61)).undelivered).toBe(1);
    expect(target.requests).toEqual([]);
    expect(logOf(app)).toContain("answered 307; give the URL that it redirects to");
  });

  test.each([200, 500])("hangs up on an endless answer with status %i", async (status) => {
    let closed: Promise<unknown> | undefined;
    const { url } = await receiver((out) => {
      closed = once(out, "close");
      out.writeHead(status).write("x".repeat(100_000));
    });
    expect((await late(webhook(url)).at(61)).undelivered).toBe(status === 200 ? 0 : 1);
    await closed;
  });

  test("gives up on a receiver that never answers", async () => {
    const [alert] = (await late(() => {}).at(61)).alerts;
    let onArrival;
    const arrived = new Promise((resolve) => (onArrival = resolve));
    const { url } = await receiver(() => onArrival());
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const outcome = webhook(url)(alert).catch(({ message }) => message);
    await arrived;
    vi.advanceTimersByTime(10_000);
    expect(await outcome).toBe("no answer within 10000 ms");
  });

  test("keeps its URL out of the log", async () => {
    const echo = await receiver((out, { path }) => out.writeHead(404).end(`Cannot POST ${path}`));
    const closed = await receiver();
    await closed.close();
    const app = late([webhook(`${echo.url}/s3cret`), webhook(`${closed.url}/s3cret`)]);
    await app.at(61);
    expect(logOf(app).split("\n").sort()).toEqual([
      "The notifier notify.0 failed and will be tried again: the receiver answered 404",
      "The notifier notify.1 failed and will be tried again: the request failed (ECONNREFUSED)",
    ]);
  });
});

describe("slack", () => {
  test("keeps names as text, within 4,000 characters", async () => {
    const { url, requests } = await receiver();
    await late(slack(url), { label: "<!channel> R&D" }).at(61);
    await late(slack(url), { label: "&".repeat(3000) }).at(61);
    expect(requests[0].json).toMatchObject({
      text: expect.stringContaining("&lt;!channel&gt; R&amp;D (a) is late."),
      mrkdwn: false,
    });
    expect(requests[1].json.text).toMatch(/^\S+ (&amp;)+…$/);
    expect(requests[1].json.text.length).toBeLessThanOrEqual(4000);
  });

  test("sends nothing more until a 429's Retry-After has passed", async () => {
    const { url, requests } = await receiver((out) =>
      requests.length === 1
        ? out.writeHead(429, { "retry-after": "120" }).end("rate_limited")
        : out.end(),
    );
    const app = world({ a: { sla: "1h" }, b: { sla: "61m" } }).boot({ notify: slack(url) });
    await app.through(61, 62);
    expect(requests).toHaveLength(1);
    expect(logOf(app)).toContain("answered 429 (rate_limited)");
    expect((await app.at(63)).undelivered).toBe(0);
    expect(requests).toHaveLength(3);
  });

  test("waits out a short Retry-After within the pass", async () => {
    const { url, requests } = await receiver((out) =>
      out.writeHead(requests.length === 1 ? 429 : 200, { "retry-after": "1" }).end(),
    );
    expect((await late(slack(url)).at(61)).undelivered).toBe(0);
    expect(requests).toHaveLength(2);
  });
});

describe("alertmanager", () => {
  test.each([
    ["", "/api/v2/alerts"],
    ["/am/", "/am/api/v2/alerts"],
    ["/api/v2/alerts", "/api/v2/alerts"],
  ])("finds its API from the path %j", async (path, expected) => {
    const { url, requests } = await receiver();
    await late(alertmanager(url + path)).at(61);
    expect(requests[0].path).toBe(expected);
  });

  test.each([10, -10])("goes by Alertmanager's clock, %i minutes from its own", async (minutes) => {
    const theirNow = () => Date.now() + minutes * 60_000;
    const { url, requests } = await receiver((out) =>
      out.writeHead(200, { date: new Date(theirNow()).toUTCString() }).end(),
    );
    const endsInMs = () => Date.parse(requests.at(-1).json[0].endsAt) - theirNow();
    const { boot, load } = world({ a: { sla: "1h" } });
    const { at } = boot({ notify: alertmanager(url) });
    const { alerts } = await at(61);
    expect(endsInMs()).toBeGreaterThan(6 * 60_000);
    load("a", 62);
    alerts.push(...(await at(62)).alerts);
    expect(endsInMs()).toBeLessThanOrEqual(0);
    // A process whose first request is the end of an incident.
    await alertmanager(url)(alerts[1]);
    expect(endsInMs()).toBeLessThanOrEqual(0);
    expect(endsInMs()).toBeGreaterThan(-60_000);
  });

  test("keeps an alert firing past the next check, however far off", async () => {
    const { url, requests } = await receiver();
    await world({ a: { sla: "1h" } })
      .boot({ notify: alertmanager(url), every: "6h" })
      .at(61);
    expect(Date.parse(requests[0].json[0].endsAt) - Date.now()).toBeGreaterThan(12 * 3_600_000);
  });
});

describe("email", () => {
  async function mailServer(codeFor = (_address) => 0) {
    const mails = [];
    const server = new SMTPServer({
      disabledCommands: ["STARTTLS"],
      allowInsecureAuth: true,
      disableReverseLookup: true,
      onAuth: ({ username, password }, _, done) =>
        password === "s3cr@t" ? done(null, { user: username }) : done(new Error("Bad login")),
      onRcptTo({ address }, _, done) {
        const responseCode = codeFor(address);
        done(responseCode ? Object.assign(new Error("Not now"), { responseCode }) : null);
      },
      async onData(stream, { envelope }, done) {
        const raw = await text(stream);
        if (raw.includes("Subject: Spam (a) is late")) {
          return done(Object.assign(new Error("Rejected"), { responseCode: 554 }));
        }
        mails.push({ raw, to: envelope.rcptTo.map(({ address }) => address) });
        done();
      },
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => new Promise((resolve) => server.close(resolve)));
    return { mails, smtp: `smtp://me:s3cr%40t@127.0.0.1:${server.server.address().port}` };
  }
  const from = "Freshness <freshness@example.com>";
  const to = ["one@example.com", "two@example.com"];
  const header = ({ raw }, name) => new RegExp(`^${name}:\\s+(.*)`, "mi").exec(raw)?.[1];

  test("mails an incident as one thread, and a label cannot add a header", async () => {
    const { smtp, mails } = await mailServer();
    const app = late(email({ smtp, from, to }), { label: "A\r\nBcc: x@example.com" });
    await app.at(61);
    await app.at(91);
    expect(mails.map((mail) => mail.to)).toEqual([to, to]);
    expect(header(mails[0], "Subject")).toBe("A Bcc: x@example.com (a) is late");
    expect(mails[0].raw.replaceAll("=\r\n", "")).toContain("its limit is 1 hour");
    expect(header(mails[0], "References")).toMatch(/^<\w+@/);
    expect(header(mails[1], "References")).toBe(header(mails[0], "References"));
    expect(header(mails[1], "Message-ID")).not.toBe(header(mails[0], "Message-ID"));
  });

  test("takes nodemailer's options", async () => {
    const { smtp, mails } = await mailServer();
    const server = {
      host: "127.0.0.1",
      port: new URL(smtp).port,
      auth: { user: "me", pass: "s3cr@t" },
    };
    await late(email({ smtp: server, from, to: to[0] })).at(61);
    expect(mails).toMatchObject([{ to: [to[0]] }]);
  });

  test("tries again only for a recipient that put it off", async () => {
    let code = 451;
    const { smtp, mails } = await mailServer((address) => (address === to[1] ? code : 0));
    const app = late(email({ smtp, from, to }));
    await app.through(61, 62);
    code = 0;
    expect((await app.at(63)).undelivered).toBe(0);
    expect(mails.map((mail) => mail.to)).toEqual([[to[0]], [to[1]]]);
  });

  test("logs an address that does not exist, and goes on for the others", async () => {
    const { smtp, mails } = await mailServer((address) => (address === to[1] ? 550 : 0));
    const app = late(email({ smtp, from, to }));
    await app.through(90, 92);
    expect(mails.map((mail) => mail.to)).toEqual([[to[0]], [to[0]]]);
    expect(logOf(app)).toContain("failed: the server refused two@example.com (550)");
  });

  test("goes on past a mail that the server refuses for good", async () => {
    const { smtp, mails } = await mailServer();
    const app = late(email({ smtp, from, to }), { label: "Spam" });
    await app.at(61);
    expect((await app.at(91)).undelivered).toBe(0);
    expect(mails.map((mail) => header(mail, "Subject"))).toEqual(["Spam (a) is stale"]);
  });

  test("keeps an alert when its login fails, and the password out of the log", async () => {
    const { smtp } = await mailServer();
    const app = late(email({ smtp: smtp.replace("s3cr%40t", "wr0ng"), from, to }));
    expect((await app.at(61)).undelivered).toBe(1);
    expect(logOf(app)).toContain("Bad login");
    expect(logOf(app)).not.toContain("wr0ng");
  });
});

test.each([
  [() => slack(undefined), "slack.url: is missing"],
  [() => slack("hooks.example.com/s3cret"), "slack.url: is not a URL"],
  [() => webhook({ url: "https://example.com", secrett: "s3cret" }), 'did you mean "secret"?'],
  [() => webhook({ url: "https://example.com", secret: "whsec_ab" }), "copy the whole secret"],
  [
    () => webhook({ url: "https://example.com", secret: `whsec_${"s3cret !".repeat(9)}` }),
    "base64",
  ],
  [() => webhook({ url: "https://example.com", secret: "" }), "webhook.secret: is empty"],
  [
    () => webhook({ url: "https://example.com", secret: undefined }),
    "webhook.secret: is undefined",
  ],
  [() => webhook({ url: "https://example.com", headers: { a: "s3cret\nb" } }), "webhook.headers"],
  [() => alertmanager({ url: "https://example.com", labels: { "a-b": "c" } }), "labels.a-b"],
  [() => email("smtp://example.com/?pass=s3cret"), "email: give an object"],
  [() => email({ smtp: "me:s3cret@example.com", from: "a@b", to: "a@b" }), "email.smtp"],
  [() => email({ smtp: "smtp://example.com", from: "a@b", to: [] }), "email.to: is empty"],
])("a bad option is named and no secret is quoted (%#)", (make, message) => {
  expect(make).toThrow(message);
  expect(make).not.toThrow("s3cret");
});
