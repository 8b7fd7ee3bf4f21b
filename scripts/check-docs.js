import { checkSamples, readPages } from "./doc-samples.js";

const problems = checkSamples(readPages(), ".");
console.log(problems.join("\n") || "Every sample in the docs compiles.");
process.exitCode = problems.length > 0 ? 1 : 0;
