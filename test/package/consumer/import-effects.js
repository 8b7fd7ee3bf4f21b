// Imports one entry and prints what that changed. It never calls exit: the process must end by itself.
import { createHook } from "node:async_hooks";

const globals = () => Reflect.ownKeys(globalThis).map(String);
const listeners = () =>
  process.eventNames().map((name) => `${String(name)} × ${process.listenerCount(name)}`);
const builtIns = () =>
  [Object, Array, Date, Date.prototype, Promise, Intl].flatMap((owner, index) =>
    Reflect.ownKeys(owner).map((key) => `built-in ${index}.${String(key)}`),
  );
const state = () => [...globals(), ...listeners(), ...builtIns(), ...Object.keys(process.env)];

const before = new Set(state());
const started = [];
createHook({
  init(_, type) {
    if (/Timeout|TCP|UDP|GETADDRINFO|PROCESS|WORKER|SIGNAL|FSEVENT/.test(type)) started.push(type);
  },
}).enable();

const exported = Object.keys(await import(process.argv[2]));

const effects = [...started, ...state().filter((item) => !before.has(item))];
console.log(JSON.stringify({ exported, effects }));
