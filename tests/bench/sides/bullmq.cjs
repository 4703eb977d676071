// The three programs of a BullMQ deployment: `node bullmq.cjs worker|receiver|client`.

const { spawn } = require("node:child_process");
const { createHmac, timingSafeEqual } = require("node:crypto");
const { once } = require("node:events");
const { closeSync, openSync } = require("node:fs");
const { createServer } = require("node:http");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { Queue, Worker } = require("bullmq");

const connection = { path: process.env.VALKEY_SOCKET };
const slots = Number(process.env.SLOTS);

async function runJob({ id, data: [program, ...args] }) {
  const logs = ["stdout", "stderr"].map((name) => openSync(`${id}.${name}`, "w"));
  const child = spawn(program, args, { stdio: ["ignore", ...logs] });
  logs.forEach(closeSync);
  const [code] = await once(child, "exit");
  if (code !== 0) throw new Error(`exit code ${code}`);
}

async function worker() {
  await new Worker("jobs", runJob, { connection, concurrency: slots }).waitUntilReady();
}

function isSigned(headers, body) {
  const digest = createHmac("sha256", process.env.SECRET).update(body).digest("hex");
  const expected = Buffer.from(`sha256=${digest}`);
  const given = Buffer.from(headers["x-hub-signature-256"] ?? "");
  return given.length === expected.length && timingSafeEqual(given, expected);
}

async function receiver() {
  const queue = new Queue("deliveries", { connection });
  const server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", async () => {
      const body = Buffer.concat(chunks);
      const signed = isSigned(request.headers, body);
      if (signed) await queue.add(request.headers["x-github-event"], body.toString());
      response.writeHead(signed ? 202 : 401).end();
    });
  });
  await queue.waitUntilReady();
  await once(server.listen(Number(process.env.PORT), "127.0.0.1"), "listening");
}

// Answers each line of JSON with a number.
async function client() {
  const jobs = new Queue("jobs", { connection });
  const deliveries = new Queue("deliveries", { connection });
  const orders = {
    async finish(argv, count) {
      const wanted = (await jobs.getCompletedCount()) + count;
      const began = performance.now();
      const submitter = async () => {
        for (let sent = 0; sent < count / slots; sent++) await jobs.add("job", argv);
      };
      await Promise.all(Array.from({ length: slots }, submitter));
      while ((await jobs.getCompletedCount()) < wanted) {
        if (await jobs.getFailedCount()) throw new Error("a job failed");
        await sleep(10);
      }
      return (performance.now() - began) / 1000;
    },
    async submit(argv) {
      const now = process.hrtime.bigint();
      await jobs.add("job", argv);
      return now;
    },
    stored: () => deliveries.getWaitingCount(),
  };
  createInterface(process.stdin).on("line", async (line) => {
    const [name, ...args] = JSON.parse(line);
    console.log(String(await orders[name](...args)));
  });
}

({ worker, receiver, client })[process.argv[2]]().then(() => console.log("ready"));
