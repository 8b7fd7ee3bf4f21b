/** A mistake in the YAML itself. It never quotes a value, since any line may hold a secret. */
export class YamlMistake extends Error {
  constructor(
    readonly offset: number,
    advice: string,
  ) {
    super(advice);
  }
}

export const QUOTE = "a value holds characters that mean something in YAML; put it in quotes";
