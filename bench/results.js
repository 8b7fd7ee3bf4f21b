const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const figure = (value, unit = "") => `${digits.format(value)}${unit && ` ${unit}`}`;

/** A row whose goal is to be at least `goal` times quicker than another contender. */
export function faster(work, ours, [name, theirs], goal, unit = "ms") {
  const ratio = theirs / ours;
  return {
    work,
    ours: figure(ours, unit),
    beside: `${name}: ${figure(theirs, unit)}`,
    ratio: `${figure(ratio)} times as fast`,
    goal: goal && `${goal} times: ${ratio >= goal ? "met" : "MISSED"}`,
  };
}

/** A row whose goal is to cost at most `goal` times a floor. */
export function within(work, ours, [name, floor], goal, unit = "ms") {
  const ratio = ours / floor;
  return {
    ...faster(work, ours, [name, floor], undefined, unit),
    ratio: `${figure(ratio)} of it`,
    goal: goal && `at most ${goal}: ${ratio <= goal ? "met" : "MISSED"}`,
  };
}

/** A row with no contender, whose goal is to be at most `goal`. */
export function atMost(work, value, goal, unit = "") {
  return {
    work,
    ours: figure(value, unit),
    beside: "",
    ratio: "",
    goal: goal !== undefined && `at most ${goal}: ${value <= goal ? "met" : "MISSED"}`,
  };
}

/** Markdown, so that a run can go into the docs as it is. Other columns start another table. */
export function printRow(row, last) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const columns = Object.keys(row);
  if (line(columns) !== line(Object.keys(last ?? {}))) {
    console.log(`${last ? "\n" : ""}${line(columns)}\n${line(columns.map(() => "---"))}`);
  }
  console.log(line(Object.values(row).map((cell) => cell || "")));
}
