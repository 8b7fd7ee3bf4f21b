import { show } from "../../server/config/options.js";

/** Shorter values would match ordinary words in a message. */
const MIN_LENGTH = 4;

/** Texts to keep out of messages. Masking costs as much with thousands of them as with one. */
export class Secrets {
  readonly #standIns = new Map<string, string>();
  /** The lengths of the secrets that start alike, longest first. */
  readonly #lengths = new Map<string, number[]>();

  add(secret: string, standIn: string): void {
    if (secret.length < MIN_LENGTH || this.#standIns.has(secret)) return;
    // A config error quotes a value in a shortened form of its own.
    this.#index(show(secret), `"${standIn}"`);
    this.#index(secret, standIn);
  }

  mask(message: string): string {
    let masked = "";
    let doneUntil = 0;
    // Also looks inside a secret that was just masked, where another may begin.
    for (let at = 0; at < message.length; at++) {
      const secret = this.#longestAt(message, at);
      if (!secret || at + secret.length <= doneUntil) continue;
      masked += message.slice(doneUntil, Math.max(doneUntil, at)) + this.#standIns.get(secret);
      doneUntil = at + secret.length;
    }
    return masked + message.slice(doneUntil);
  }

  #index(secret: string, standIn: string): void {
    this.#standIns.set(secret, standIn);
    const start = secret.slice(0, MIN_LENGTH);
    const lengths = this.#lengths.get(start) ?? [];
    if (lengths.includes(secret.length)) return;
    this.#lengths.set(
      start,
      [...lengths, secret.length].sort((a, b) => b - a),
    );
  }

  #longestAt(message: string, at: number): string | undefined {
    return this.#lengths
      .get(message.slice(at, at + MIN_LENGTH))
      ?.map((length) => message.slice(at, at + length))
      .find((text) => this.#standIns.has(text));
  }
}
