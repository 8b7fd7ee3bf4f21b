const startedMs = performance.now();
for (const specifier of process.argv.slice(2)) await import(specifier);
process.send(performance.now() - startedMs);
